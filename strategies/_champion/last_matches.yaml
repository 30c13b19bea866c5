# Most of main_matches.yaml, with fewer matches: for the second training.
matches: 10_000
players: [{strategy: random, name: learner}, learned]
across:
  table:
    baratov_2: {seats: 2}
    baratov_4: {seats: 4}
    baratov_4_rival: {seats: 4, players: [{strategy: random, name: learner}, match_player]}
    official_4: {seats: 4, preset: official}
