"""Runs an experiment: cuts it into chunks, has workers play them, and stores the results."""
