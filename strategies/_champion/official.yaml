# Only the first player's place is taken.
name: official
games: 400_000
seats: 4
rules: official
players: [{strategy: random, name: learner}, champion_1]
