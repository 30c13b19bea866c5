"""What is to be played: the variants, the players, and who sits where."""
