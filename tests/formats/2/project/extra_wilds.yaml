description: The release put an extra wild back if it was turned up at the start.
seed: 33
games: 200
rules: {preset: official, edition: swap_hands}
players: [high_first, random]
