# The matches that `champion` played most.
matches: 40_000
players: [{strategy: random, name: learner}, learned]
across:
  table:
    baratov_2: {seats: 2}
    baratov_4: {seats: 4}
    baratov_4_rival: {seats: 4, players: [{strategy: random, name: learner}, match_player]}
    official_4: {seats: 4, preset: official}
    official_4_short: {seats: 4, preset: official, target: 300}
