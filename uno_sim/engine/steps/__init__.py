"""The rules of the game, one small function for each thing that can happen."""
