"""However a transcript is laid out, the participant's words are the same, or the file is refused."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import transcript_layouts as layouts
from cogspeech.base.errors import UserError
from cogspeech.base.text import tokenize, words_of
from cogspeech.corpora.corpus import ReadOptions, Recording, Turn
from cogspeech.corpora.segmenting import to_utterances
from cogspeech.corpora.transcripts import read_transcript
from helpers import chat
from transcript_layouts import clock, save, tiers

SAID = "a dog digs the gate is open"


def turns_of(path, content, **options):
    return read_transcript(save(path, content), "s7", ReadOptions(**options)).turns


def said(turns, participant=True):
    return " ".join(word for turn in turns if turn.participant == participant for word in words_of(turn.tokens))


def dialogue(form, examiner="Examiner", participant="Participant"):
    lines = [(examiner, 1, "Go on."), (participant, 4, "A dog digs."), (examiner, 9, "And?")]
    lines.append((participant, 12, "The gate is open."))
    return "".join(form.format(who=who, at=at, end=at + 2, text=text) for who, at, text in lines)


WORDS = "the a dog gate is open um uh well mother doctor date name one two no see it's don't she digs".split()
SENTENCES = st.tuples(st.lists(st.sampled_from(WORDS), min_size=1, max_size=8), st.sampled_from(".?")).map(
    lambda parts: " ".join(parts[0]).capitalize() + parts[1]
)
CASTS = [
    ("Examiner", "Participant"), ("Dr", "Patient"), ("I", "P"), ("INV", "PAR"), ("Dr. Okafor", "Mrs Lind"),
    ("Researcher", "Speaker 2"), ("Interviewer 1", "s7"), ("SPEAKER_00", "Subject"), ("医生", "患者"),
    ("施測者", "個案"),
]  # fmt: skip
NOTES = ["[laughs]", "(sighs)", "((coughs))", "{NS}", "*points*", "[looks to her son (who nods) for help, twice]"]
NOTES += ["<noise>", "（笑）", "【咳嗽】", ".hh", "(2.5)", "(...)", "[00:01:12]", "00:01:12", "[Dr: mhm]"]
FORMS = [
    "{who}: {text}\n", "{who}:\t{text}\n\n", "{who}：{text}\r\n", "{who}:\n{text}\n\n", "**{who}:** {text}\n",
    "[{who}] {text}\n", "{who} - {text}\n", "{who}\t{text}\n", "{n}. {who}: {text}\n", "{who}: {text} ",
    "[{hms}] {who}: {text}\n", "{hms} {who}: {text}\n", "{who} ({ms}): {text}\n", "{who}: {hms} {text}\n",
    "{who}  {ms}\n{text}\n\n", "{hms} {who}\n{text}\n", "[{who}] {hms}\n{text}\n\n", "{ms}\n{who}: {text}\n\n",
    "{who}: {text} #{hms}-1#\n", "{who}: {text} [{ms}]\n", "[{at}.00s -> {end}.50s] {who}: {text}\n",
    "{who} [{ms} - {ms}]: {text}\n", "{hms}\t{who}\t{text}\n", "{at}.25 {end}.5 {who}: {text}\n",
]  # fmt: skip
HEADS = ["", "Cookie Theft Interview\n\n", "ID: P01\nDiagnosis: probable AD\nMMSE: 18\n\n", "# visit 2\n"]
HEADS += [
    "Participant: P01\nInterviewer: Ada Quill\nRoom: quiet, by the lift\n-----\n",
    "编号：P01\n诊断：阿尔茨海默病\n\n",
]
FEET = ["", "\n\nTranscribed by https://otter.ai\n", "\n\nNotes: tired today, and lost the thread.\n", "\n[end]\n"]


@st.composite
def conversations(draw):
    """The turns with notes among their words, and what each of the two said."""
    names, turns, words = draw(st.sampled_from(CASTS)), [], ([], [])
    for number, side in enumerate([0, 1, *draw(st.lists(st.integers(0, 1), min_size=0, max_size=4)), 0, 1]):
        sentence = draw(SENTENCES).split()
        words[side].extend(words_of(tokenize(" ".join(sentence))))
        for note in draw(st.lists(st.sampled_from(NOTES), max_size=2)):
            sentence.insert(draw(st.integers(min(1, len(sentence)), len(sentence))), note)
        turns.append((names[side], 1 + 14 * number, 9 + 14 * number, " ".join(sentence)))
    return turns, [" ".join(each) for each in words]


@settings(max_examples=1000)
@given(conversations(), st.sampled_from(FORMS), st.sampled_from(HEADS), st.sampled_from(FEET))
def test_no_layout_of_plain_text_changes_the_words(tmp_path_factory, conversation, form, head, foot):
    turns, (prompts, answers) = conversation
    body = "".join(
        form.format(n=n, who=who, text=text, at=at, end=end, hms=clock(at)[:8], ms=f"{at // 60}:{at % 60:02}")
        for n, (who, at, end, text) in enumerate(turns, 1)
    )
    read = turns_of(tmp_path_factory.getbasetemp() / "plain.txt", head + body + foot)
    assert (said(read), said(read, False)) == (answers, prompts)


@settings(max_examples=200)
@given(st.lists(SENTENCES, min_size=2, max_size=5), st.sampled_from(HEADS), st.sampled_from(FEET), st.data())
def test_nor_of_a_text_with_no_speakers(tmp_path_factory, sentences, head, foot, data):
    form = data.draw(st.sampled_from(["{}\n", "{}\n\n", "{} ", "[00:0{n}] {}\n", "0:0{n}\n{}\n", "{n}.1\t{n}.9\t{}\n"]))
    if "\t" in form:
        foot = ""
    body = "".join(form.format(sentence, n=2 * n) for n, sentence in enumerate(sentences))
    read = turns_of(tmp_path_factory.getbasetemp() / "alone.txt", head + body + foot)
    assert said(read) == " ".join(words_of(tokenize(" ".join(sentences))))


@settings(max_examples=300)
@given(conversations(), st.sampled_from(list(layouts.TIMED)))
def test_no_timed_format_changes_the_words_or_the_times(tmp_path_factory, conversation, name):
    turns, (prompts, answers) = conversation
    read = turns_of(tmp_path_factory.getbasetemp() / name, layouts.TIMED[name](turns))
    assert (said(read), said(read, False)) == (answers, prompts)
    assert [(turn.start, turn.end) for turn in read] == [turn[1:3] for turn in turns]


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*':[]()\t\n\n ,-."*@', "Dr", "P", "0:01", "1.5", "7", " --> ", "dog", "start", "text"]))
)
def test_any_text_is_read_or_refused(tmp_path_factory, parts):
    try:
        turns = turns_of(tmp_path_factory.getbasetemp() / "any.txt", "".join(parts))
    except UserError as error:
        assert "any.txt" in str(error) and "\n" not in str(error)
    else:
        assert not any(
            character.isdigit() for turn in turns for word in words_of(turn.tokens or []) for character in word
        )


@pytest.mark.parametrize(
    ("text", "times"),
    [
        (dialogue("{who}  0:{at:02}\n{text}\n\n"), [(4, 9), (12, None)]),
        (dialogue("[00:00:{at:02}] {who}: {text}\n"), [(4, 9), (12, None)]),
        (dialogue("{who}: {text} #00:00:{end:02}-5#\n"), [(3.5, 6.5), (11.5, 14.5)]),
        (dialogue("{who}: {text} {at}000_{end}000\n"), [(4, 6), (12, 14)]),
        ("Begin Time - ss.msec\tEnd Time - ss.msec\tpatient\tnurse\n1\t2\t\tGo on.\n4\t6\t" + SAID + "\t\n", [(4, 6)]),
        (dialogue("{who}\t{text}\nTC\t00:00:{at:02}.000 - 00:00:{end:02}.000\n\n"), [(4, 6), (12, 14)]),
        (dialogue("{who}: {text}\n0:{at:02} - 0:{end:02}\n"), [(4, 6), (12, 14)]),
        (dialogue("0:0:{at}.0 --> 0:0:{end}.0\n{who}\n{text}\n"), [(4, 6), (12, 14)]),
        (dialogue("00;00;{at:02};00 - 00;00;{end:02};15\n{who}\n{text}\n\n"), [(4, 6.5), (12, 14.5)]),
        ("Participant (00:04):\nA dog digs.\n\n(00:12):\nThe gate is open.", [(4, 12), (12, None)]),
        ("May 5, 2024, 10:30AM\n" + dialogue("{who}   0:{at:02}\n{text}\n"), [(4, 9), (12, None)]),
        (f"start\tend\ttext\n4000\t6000\t{SAID}\n", [(4, 6)]),
        (dialogue("{who} 10:{at:02} AM\n{text}\n"), [(None, None)] * 2),
        (dialogue("[{who}] 10:30:{at:02}\n{text}\n"), [(None, None)] * 2),
        (f"40000000 60000000 {SAID}\n70000000 80000000 [noise]\n", [(4, 6), (7, 8)]),
        (chat("*INV:\tgo on . 0_900", f"*PAR:\t{SAID} . 4000_6000"), [(4, 6)]),
    ],
)
def test_times_are_used(tmp_path, text, times):
    turns = turns_of(tmp_path / "a.txt", text)
    assert (said(turns), [(turn.start, turn.end) for turn in turns if turn.participant]) == (SAID, times)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "I see two things: a dog and a gate.\nWell: that is all.",
            "i see two things a dog and a gate well that is all",
        ),
        ("Patient: It is 3:30\nPatient: 10:15 it was", "it is three thirty ten fifteen it was"),
        ("doctor\nnurse\nteacher\ndoctor\nfarmer", "doctor nurse teacher doctor farmer"),
        ("um let me see\n\nA dog digs.", "um let me see a dog digs"),
        ("2 dogs dig.\n1 gate is open.", "two dogs dig one gate is open"),
        ("A (inaudible) dog [unclear 00:01:12] xxx is diggin(g)", "a <unk> dog <unk> <unk> is digging"),
        ("A dog [she points\nat the gate] digs.", "a dog digs"),
        ("医生：请说。\n患者：小狗（笑）在挖。", "小 狗 在 挖"),
        (dialogue("{who}: {text}\n").replace("Participant: The", "P: The"), SAID),
        (dialogue("{who}: {text}\n").replace("Participant: The", "Partcipant: The"), SAID),
        (dialogue("{who}: {text}\n") + "Patient's wife: He knows this.\n", SAID),
        (dialogue("{who}. {text}\n", "Q", "A"), SAID),
        (dialogue("{who} {text}\n", "INV", "PAR"), SAID),
        (dialogue("{at}、{who}：{text}\n", "医生", "患者"), SAID),
        (dialogue("{who}: {text}\n").replace("Participant: The", "Participant The"), SAID),
        (dialogue("{who}: {text}\n").replace("Examiner: And", "Examiner; And"), SAID),
        (dialogue("{who}: {text}\n", "I", "P") + "Interviewer And what else?", SAID),
        (dialogue("{who}: {text}\n", "I", "P").replace("?\n", "?"), SAID),
        ("医生：请说患者：小狗。\n医生：还有呢？\n患者：我告诉医生：好。", "小 狗 我 告 诉 医 生 好"),
        ("Diagnosis - probable AD\nAge - 78\n\nA dog digs.\nThe gate is open.", SAID),
        ("Cookie Theft picture description\n\nA dog digs.\nThe gate is open.", SAID),
        ("Audio file\nP01_ad.m4a\nTranscript\nA dog digs.\nThe gate is open.", SAID),
        (dialogue("{who}: {text}\n") + "MMSE 18/30\nDx - probable AD\nContent units\t7", SAID),
        (dialogue("{who}: {text}\n").replace("Participant: The", "Participant (laughing): The"), SAID),
        ("A dog.\nI - I see it.\nP - p - paws.", "a dog i i see it p p paws"),
        ("1.0\t2.0\tA dog digs.\n2.5\t2.5\tdoor slams\n3.0\t4.0\tThe gate is open.", SAID),
        (dialogue("{who}: {text}\n").replace("?\n", ""), SAID),
        (dialogue("{who}: {text}\n").replace("Examiner: And", "\nCinderella story\nExaminer: And"), SAID),
        (dialogue("{who}: {text}\n") + "\nMMSE: 18\nNotes: tired and\nconfused", SAID),
        ("I = Interviewer\nP = Participant\n\n" + dialogue("{who}: {text}\n", "I", "P"), SAID),
        (dialogue("{who}: {text}\n") + "\nClinical impression\nWord finding is poor.", SAID),
        (dialogue("{who}: {text}\n") + "Meeting ended after 00:00:25\nIt may hold errors.", SAID),
        ("Participant 014, visit 2\nA dog digs.\nThe gate is open.", SAID),
        (chat("*INV:\tgo on .", "PAR:\ta dog digs .", "*PAR\tthe gate is open ."), SAID),
        ("I: Go on.\nP: A dog. Mother: she digs.\nI - I see it", "a dog mother she digs i i see it"),
        ("I: When?\nP: Up at 7:30\nI: And?\nP: Lunch at 12:30", "up at seven thirty lunch at twelve thirty"),
        ("It is May the 4th 2027\n\nA dog.", "it is may the fourth twenty twenty seven a dog"),
        ("1 dog digs\n2 gates are open", "one dog digs two gates are open"),
        (f"start,end,Speaker ID,text\n0,1,INV,Go on.\n2,5,PAR,{SAID}\n", SAID),
        (f"start,end,by,text\n0,1,examiner,Go on.\n2,5,participant,{SAID}\n", SAID),
        (chat("@Options:\tCA", "*PAR:\t∙hhh a do:g (digs) ((points)) .hh the gate is hh open ↘"), SAID),
    ],
)
def test_speech_stays_and_nothing_else(tmp_path, text, words):
    assert said(turns_of(tmp_path / "a.txt", text)) == words


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (dialogue("{who}: {text}\n", "Speaker 1", "Speaker 2"), "which of 'Speaker 1', 'Speaker 2' is assessed"),
        (dialogue("{who}  0:{at:02}\n{text}\n\n", "Ada Quill", "Bo Lind"), "which of 'Ada Quill', 'Bo Lind'"),
        (dialogue("{who}: {text}\n", "P1", "P2"), "which of 'P1', 'P2'"),
        (dialogue("{who}: {text}\n", "Pat"), "is 'Pat' the participant too"),
        (dialogue("{who}: {text}\n", "PT", "Patient"), "is 'PT' the participant too"),
        (dialogue("{who}: {text}\n") + "Bo: It is a spade.\n", "is 'Bo' the participant too"),
        (chat("*INV:\tgo on .", "*PAR:\ta dog .", "*PRA:\tdigs ."), "is 'PRA' the participant too"),
        ("Dr: Go on.\nA dog digs.\n", "start the participant's lines with"),
        ("A dog digs a hole.\n" + dialogue("{who}: {text}\n"), ":1: text before the first speaker label"),
        (dialogue("{who}: {text}\n") + "\nShe seemed confused throughout.\n", ":6: a last paragraph with no speaker"),
        ("A dog digs.\nIt [she points\n\nis big.", ":2: a note opens"),
        ("1\n00:00:01,000 --> 00:00:03,000\n- Go on.\n- A dog.\n", "the speaker changes here"),
        (f"start,end,text\n0.04,0.29,{SAID} and {SAID}\n", ":2: 15 words cannot be said in 0.25 s"),
        ("start,end,role,text\n0,1,,Go on.\n2,3,PAR,A dog.\n", ":2: this turn has no speaker"),
        (dialogue("{who}: {text}\n", "Quill, Ada", "Lind, Bo"), "which of 'Quill, Ada', 'Lind, Bo'"),
        (dialogue("{who}: {text}\n") + "Participant seems tired.", ":5: is 'Participant' a label here"),
        ("P: A dog.\nNote: she points.\nIt digs.\nI: Yes.", ":3: is this speech, or more of the note"),
        ("I\tGo on.\tprompt\nP\tA dog digs.\tanomia\n", "is the text after the tab speech"),
        ("1\n00:00:01,000 --> 00:00:03,000\nA dog\n\ndigs.\n", "text outside any cue"),
        ("Speaker\tText\nP\tA dog.\nP: The gate is open.\n", ":3: words stand where"),
        (dialogue("{who}: {text}\n", "I", "P") + "P2: I think so.", "which of 'P', 'P2'"),
        ("P: Tell me what you see.\nC: A dog digs.", "which of 'P', 'C'"),
        ("I: go on\nP: a dog\nComment: long pause\nit digs", ":4: is this speech"),
        ("Well it is a dog\nI: go on\nP: it digs", ":1: text before the first speaker label"),
        ("I: Go on.\nP: A dog.\nI; and then\nP: It digs.", ":3: is 'I' a label here"),
        ("start,end,by,text\n0,1,Ada,Go on.\n2,3,Bo,A dog.\n4,5,Ada,Yes.\n", "does the column 'by' say who speaks"),
        ("0:09 P: A dog.\n0:02 P: It digs.\n", ":1: the next turn's time is earlier"),
        ('{"text": "A dog digs."}', "not plain text"),
    ],
)
def test_what_is_in_doubt_is_refused(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        turns_of(tmp_path / "a.txt", text)


@pytest.mark.parametrize("option", [{"participant": "x, speaker 2"}, {"examiner": "Ada,Speaker 1"}])
def test_the_user_can_say_who_is_assessed(tmp_path, option):
    assert said(turns_of(tmp_path / "a.txt", dialogue("{who}: {text}\n", "Speaker 1", "Speaker 2"), **option)) == SAID


def test_a_label_for_the_whole_corpus_does_not_overrule_a_file_that_says_otherwise(tmp_path):
    with pytest.raises(UserError, match="which of 'Speaker 2', 'Patient'"):
        turns_of(tmp_path / "a.txt", dialogue("{who}: {text}\n", "Speaker 2", "Patient"), participant="Speaker 2")


def test_the_one_who_answers_the_instruction_at_length_is_assessed_and_that_is_reported(tmp_path):
    text = "Speaker 1: Tell me what you see.\n" + f"Speaker 2: {SAID}.\n" * 5
    transcript = read_transcript(save(tmp_path / "a.txt", text))
    assert said(transcript.turns) == " ".join([SAID] * 5)
    assert "inferred" in [note.action for note in transcript.notes]
    with pytest.raises(UserError, match="which of"):
        turns_of(tmp_path / "a.txt", text.replace("Tell me what you see", "I am tired"))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_a_textgrid_in_any_encoding_with_tiny_times(tmp_path, encoding):
    grid = tiers({"utterance@PAR": [(0, "6.25e-05", ""), ("6.25e-05", 2, "The café’s open.")]})
    (turn,) = turns_of(tmp_path / "a.TextGrid", grid.encode(encoding))
    assert (turn.tokens, turn.start) == (["the", "café's", "open", "."], 6.25e-05)


TURNS = [(1, 2, "A dog digs."), (3, 4.2, "The gate is open.")]
ALIGNED = [(1, 1.3, "a"), (1.3, 1.6, "dog"), (1.6, 2, "digs"), (2, 3, "sp"), (3, 3.3, "the"), (3.3, 3.6, "gate")]
ALIGNED += [(3.6, 3.9, "is"), (3.9, 4.2, "open")]


@pytest.mark.parametrize(
    "named",
    [
        {"words": ALIGNED, "phones": [(1, 1.3, "AH0")]},
        {"s7 - word": ALIGNED, "s7 - phone": [(1, 1.3, "AH0")], "interviewer - word": [(0, 1, "go")]},
        {"participant": TURNS, "participant - words": ALIGNED},
        {"participant": TURNS, "words": ALIGNED, "notes": [(0, 5, "very slow today")]},
        {"participant microphone": [(0, 1, "silent"), TURNS[0], (2, 3, "silent"), TURNS[1]]},
        {"transcript": [(0, 1, "INV: Go on."), *((a, b, f"PAR: {text}") for a, b, text in TURNS)]},
        {"speaker": [(0, 1, "examiner"), (1, 5, "participant")], "text": [(0, 1, "Go on."), *TURNS]},
    ],
)
def test_tiers_give_each_word_once_in_turns_of_several(tmp_path, named):
    turns = [turn for turn in turns_of(tmp_path / "a.TextGrid", tiers(named)) if turn.participant]
    assert (said(turns), [(turn.start, turn.end) for turn in turns]) == (SAID, [(1, 2), (3, 4.2)])


def test_silent_and_sounding_are_a_segmentation(tmp_path):
    grid = tiers({"silences": [(0, 1, "silent"), (1, 2, "sounding"), (2, 3, "silent"), (3, 4, "sounding")]})
    assert turns_of(tmp_path / "a.TextGrid", grid) == [Turn(None, 1, 2), Turn(None, 3, 4)]


def test_overlapping_intervals_are_named(tmp_path):
    notes = read_transcript(save(tmp_path / "a.TextGrid", tiers({"PAR": [(0, 2, "a dog"), (1, 3, "digs")]}))).notes
    assert "intervals 1 and 2 of the tier 'PAR' overlap" in [note.reason for note in notes]


def test_a_turn_is_cut_where_the_examiner_speaks_between_its_bullets(tmp_path):
    turns = turns_of(tmp_path / "a.cha", chat("*PAR:\ta dog •0_1000• digs . •5000_6000•", "*INV:\tyes . •2000_4000•"))
    assert turns[:2] == [Turn(["a", "dog"], 0, 1), Turn(["digs", "."], 5, 6)]


@given(st.lists(st.tuples(st.integers(0, 200), st.integers(1, 40)), min_size=1, max_size=8))
def test_no_sound_is_in_two_turns_and_none_is_lost(spans):
    turns = [
        Turn([f"w{'x' * n}"], start / 10, (start + length) / 10) for n, (start, length) in enumerate(sorted(spans))
    ]
    utterances = to_utterances(Recording("r", "s", turns), 30, [])
    ticks = [tick for u in utterances for tick in range(round(10 * u.start), round(10 * u.end))]
    assert ticks == sorted({tick for start, length in spans for tick in range(start, start + length)})
    assert sorted(word for u in utterances for word in u.words) == [turn.tokens[0] for turn in turns]


def test_a_huge_transcript_on_one_line_is_refused_by_its_size(tmp_path):
    with pytest.raises(UserError, match="more text than the limit"):
        turns_of(tmp_path / "a.txt", "the dog digs " * 1_460_000)
