"""Strategies against each other: tournaments, and comparisons that stop when they can."""
