"""Views: each turns one aspect of a recording into a row of numbers, for a linear model."""

TEXT, AUDIO, FACTS, EXAMINER = "text", "audio", "facts", "examiner"
# name -> (class, what it reads)
VIEWS = {
    "words": ("ngrams.Words", TEXT),
    "word_classes": ("ngrams.WordClasses", TEXT),
    "language": ("clinical.Language", TEXT),
    "text_encoder": ("pretrained.TextEncoder", TEXT),
    "timing": ("clinical.Timing", AUDIO),
    "speech_encoder": ("pretrained.SpeechEncoder", AUDIO),
    "opensmile": ("acoustic.OpenSmile", AUDIO),
    "duration": ("acoustic.Duration", AUDIO),
    "silence": ("acoustic.Silence", AUDIO),
    "demographics": ("clinical.Demographics", FACTS),
    "examiner": ("ngrams.ExaminerWords", EXAMINER),
}
