matches: 4_000
seats: [2, 4]
rules: {preset: flip, max_turns: 600, target: 300}
players: [{strategy: random, name: learner}, heuristic]
