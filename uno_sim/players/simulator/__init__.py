"""Seats strategies at the engine and plays a schedule of games."""
