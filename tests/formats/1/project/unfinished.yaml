seed: 14
games: 1500
keep_games: false
players: [high_first, random]
vary:
  stacking: [none, same]
