# auto: a CTC-only model is decoded with the lexicon and the n-gram (graph); one with a decoder, by beam search.
search: auto

# beam
beam_size: 10
ctc_weight: 0.3   # ignored by a model trained without CTC
penalty: 0.0
maxlenratio: 0.0
minlenratio: 0.0

# graph; dev WER picks from the two lists
lm_weights: [0.2, 0.35, 0.5, 0.7, 1.0]
insertion_penalties: [-3.0, -1.5, 0.0, 1.5]
graph_beam: 14.0
max_active: 2000
