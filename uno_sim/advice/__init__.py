"""Ranking the moves of a position that somebody describes."""
