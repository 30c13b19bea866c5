matches: 25_000
seats: [2, 4]
rules: no_mercy
players: [{strategy: random, name: learner}, champion_1]
