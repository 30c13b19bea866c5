seed: 29
games: 12
players: [champion, heuristic]
across:
  preset: [baratov, official]
