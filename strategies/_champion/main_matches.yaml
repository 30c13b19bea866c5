# The matches that `champion` played most.
matches: 25_000
players: [{strategy: random, name: learner}, learned]
across:
  table:
    baratov_2: {seats: 2}
    baratov_2_again: {seats: 2}
    baratov_4: {seats: 4}
    baratov_4_again: {seats: 4}
    baratov_4_rival: {seats: 4, players: [{strategy: random, name: learner}, match_player]}
