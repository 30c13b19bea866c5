seed: 28
games: 2000
keep_games: false
precision: {turns: 3}
players: [high_first, random]
vary:
  stacking: [none, same]
