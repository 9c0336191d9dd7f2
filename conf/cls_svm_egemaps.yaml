# A linear SVM on openSMILE's 88 eGeMAPSv02 functionals.
model: linear
head: svm
views:
  opensmile: {feature_set: eGeMAPSv02}
balance_classes: true
