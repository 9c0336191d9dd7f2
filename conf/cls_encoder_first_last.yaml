# Lin et al. 2024: the recogniser's encoder, with its first and top layers and a linear head trained.
model: encoder
transfer: true
free: first_last
pooling: statistics  # mean and deviation; or mean, attention, or last as in the paper
window_seconds: 8
train_seconds: 24    # of each recording, drawn anew for each step; 0 takes all. Predictions always use all
augment: scores      # none, scores or all: which targets get copies of their rare training recordings
augmentations: [noise, shift, stretch, pitch]
epochs: 6
batch_size: 8
optimiser: adam      # the paper's is adadelta, at a rate of 1.0
learning_rate: 0.0001
balance_classes: true
