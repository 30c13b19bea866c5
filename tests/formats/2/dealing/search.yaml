players: [{strategy: search, params: {budget: 200, policy: random}}, random]
seats: 2
games: 4
seed: 1
