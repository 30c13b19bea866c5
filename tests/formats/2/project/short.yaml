seed: 34
games: 3000
keep_games: false
players: [high_first, random]
goal: {minimise: turns, at_least: {high_first.win_rate: 30%}}
vary:
  hand_size: [7, 4, 5]
  stacking: [same, none]
  draw: [one, until_playable]
