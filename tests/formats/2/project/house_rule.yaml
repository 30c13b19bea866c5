seed: 24
games: 12
rules: {house_rules: [own/revenge.py]}
players: [own/mine.py, heuristic, random]
vary:
  revenge.cards: [1, 2]
