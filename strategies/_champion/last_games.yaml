# The same as main_games.yaml, with fewer games: for the second training.
games: 200_000
players: [{strategy: random, name: learner}, learned]
across:
  table:
    baratov_4: {seats: 4}
    official_2: {seats: 2, preset: official}
    official_4: {seats: 4, preset: official}
    no_mercy_2: {seats: 2, preset: no_mercy, players: [{strategy: random, name: learner}, random]}
