"""Searching for the rules that meet a goal."""
