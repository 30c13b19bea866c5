matches: 8_000
rules: {preset: official, max_turns: 900, target: 300}
players: [&learner {strategy: random, name: learner}, champion_1]
across:
  table:
    two: {seats: 2}
    four: {seats: 4}
