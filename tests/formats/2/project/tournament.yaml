seed: 31
games: 40
entrants: [own/mine.py, random]
