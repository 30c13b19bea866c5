games: 180_000
seats: 4
rules: no_mercy
players: [&learner {strategy: random, name: learner}, champion_1]
across:
  table:
    four: {}
    four_heuristic: {players: [*learner, heuristic]}
    four_casual: {players: [*learner, casual]}
    four_random: {players: [*learner, random]}
    three: {seats: 3}
    five: {seats: 5}
    two_casual: {seats: 2, players: [*learner, casual]}
    two_random: {seats: 2, players: [*learner, random]}
