"""Searches that play many runs: for parameters, for rules, and for a network's weights."""
