"""Strategies and house rules: what users subclass, its compiler, and seating it at the engine."""
