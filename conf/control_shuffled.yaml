# A real model, trained on targets dealt out at random. It takes the first input on offer.
model: shuffled
views:
  words: {}
  timing: {}
balance_classes: true
