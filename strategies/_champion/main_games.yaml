# The other lone games that `champion` played often.
games: 1_000_000
players: [{strategy: random, name: learner}, learned]
across:
  table:
    baratov_4: {seats: 4}
    official_2: {seats: 2, preset: official}
    official_4: {seats: 4, preset: official}
    no_mercy_2: {seats: 2, preset: no_mercy, players: [{strategy: random, name: learner}, random]}
