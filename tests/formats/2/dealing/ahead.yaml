players: [ahead.py, random]
seats: 2
games: 4
seed: 1
