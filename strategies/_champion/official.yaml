# Only the first player's place is taken.
name: official
games: 1_300_000
rules: official
players: [{strategy: random, name: learner}, champion_1]
across:
  table:
    four: {seats: 4}
    two_must_lay: {seats: 2, voluntary_draw: false}
