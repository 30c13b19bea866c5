"""Searching a strategy's parameters."""
