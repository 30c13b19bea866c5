games: 1_200_000
seats: 2
rules: {preset: official, voluntary_draw: false}
players: [{strategy: random, name: learner}, champion_1]
