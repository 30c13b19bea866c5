"""Single positions: set up, sample from a view, step, roll out."""
