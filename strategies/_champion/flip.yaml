# Only the first player's place is taken. Games are cut short, as stalled ones teach little.
name: flip
games: 700_000
seats: 2
rules: {preset: flip, max_turns: 600}
players: [{strategy: random, name: learner}, heuristic]
