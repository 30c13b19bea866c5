seed: 16
games: 20
players: [results/trained/trained.npz, random]
