"""Speech recognition: tokens, n-grams, ESPnet training and decoding."""
