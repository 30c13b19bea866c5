description: The release took this name for a coloured rank of one's own.
seed: 26
games: 12
rules:
  preset: no_mercy
  cards:
    wild_color_roulette: {copies: 4}
players: [high_first, random]
