"""Cards and sets of cards, their names, the editions, and a deck as tables."""
