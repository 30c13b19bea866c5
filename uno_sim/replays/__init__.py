"""Stored games played again, as events and as text."""
