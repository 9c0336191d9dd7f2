"""What every stage shares: Kaldi tables, data directories, audio, text, confs, stamps and jobs."""
