# Age, sex and education alone.
model: linear
views:
  demographics: {}
balance_classes: true
