seed: 30
games: 12
players: [results/trained/trained.npz, random]
