# The length of the recording and of the participant's turns alone.
model: linear
views:
  duration: {}
balance_classes: true
