# The sound of the room and the equipment alone, where nobody speaks.
model: linear
views:
  silence: {}
balance_classes: true
