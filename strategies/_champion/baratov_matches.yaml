matches: 40_000
seats: [2, 4]
players: [{strategy: random, name: learner}, champion_1]
