seed: 15
games: 6
rules: {hand_size: 4}
players: [bots/mine.py, {strategy: search, params: {budget: 4, policy: bots/mine.py}}]
vary:
  mine.version: [3, 2]
