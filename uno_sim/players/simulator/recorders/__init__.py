"""Observers that record what happens in games."""
