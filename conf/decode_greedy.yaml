# The best CTC label at each frame: no lexicon, no language model.
search: greedy
