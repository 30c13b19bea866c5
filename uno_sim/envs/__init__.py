"""Environments for other people's agents."""
