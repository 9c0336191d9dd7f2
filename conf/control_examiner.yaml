# The examiner's words alone.
model: linear
views:
  examiner: {}
balance_classes: true
