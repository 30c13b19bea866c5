# Only the first player's place is taken.
name: no_mercy
games: 4_500_000
seats: 2
rules: no_mercy
players: [{strategy: random, name: learner}, champion_1]
