seed: 23
games: 12
rules: {play_on: true}
players: [{strategy: casual, name: Маша, extra_cards: -1}, child, random]
vary:
  stacking: [none, same]
  jump_in: [none, all]
