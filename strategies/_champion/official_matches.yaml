matches: 15_000
rules: {preset: official, target: 300}
players: [{strategy: random, name: learner}, champion_1]
across:
  table:
    four: {seats: 4}
    two_must_lay: {seats: 2, voluntary_draw: false}
