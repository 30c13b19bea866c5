# Only the first player's place is taken.
name: baratov
games: 350_000
seats: [2, 4]
players: [{strategy: random, name: learner}, champion_1]
