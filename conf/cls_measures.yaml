# The measures that clinicians read, and nothing else.
model: linear
views:
  language: {content_units: conf/content_units.yaml}
  timing: {}
balance_classes: true
