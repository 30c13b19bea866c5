# Only the first player's place is taken.
name: baratov
games: 3_000_000
seats: [2, 4]
players: [{strategy: random, name: learner}, champion_1]
