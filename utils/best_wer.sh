#!/usr/bin/env bash
# Prints the line with the lowest %WER or %CER on standard input: grep -r WER exp --include summary.txt | utils/best_wer.sh
awk 'match($0, /%[WC]ER +[0-9.]+/) {
  rate = substr($0, RSTART + 4, RLENGTH - 4) + 0
  if (best == "" || rate < lowest) { best = $0; lowest = rate }
}
END { if (best == "") exit 1; print best }'
