# Only the first player's place is taken.
name: flip
games: 90_000
seats: 4
rules: {preset: flip, max_turns: 600}
players: [&learner {strategy: random, name: learner}, heuristic]
across:
  table:
    four: {}
    four_casual: {players: [*learner, casual]}
    three: {seats: 3}
    five_stacking: {seats: 5, stacking: same, jump_in: numbers}
    two_must_lay: {seats: 2, voluntary_draw: false}
