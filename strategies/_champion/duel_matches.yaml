matches: 3_000
seats: 2
rules: {preset: official, max_turns: 900, target: 300}
players: [{strategy: random, name: learner}, champion_1]
