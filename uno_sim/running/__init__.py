"""From an experiment to chunks, workers and a results folder."""
