seed: 35
games: 12
players: [learned, heuristic]
vary:
  stacking: [none, any]
