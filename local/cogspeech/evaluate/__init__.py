"""Scores: error rates, punctuation F1, cross-validation and its metrics."""
