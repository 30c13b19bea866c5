"""What each choice of a game or of a run cost, and how much of the result was luck."""
