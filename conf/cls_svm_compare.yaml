# A linear SVM on openSMILE's 6,373 ComParE_2016 functionals.
model: linear
head: svm
views:
  opensmile: {feature_set: ComParE_2016}
balance_classes: true
