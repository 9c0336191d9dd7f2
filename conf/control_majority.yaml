# The commonest class, or the median score.
model: majority
