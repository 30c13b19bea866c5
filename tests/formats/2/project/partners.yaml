seed: 22
matches: 4
seats: 4
rules: {preset: official, partners: true, target: 150}
players: [heuristic, random]
