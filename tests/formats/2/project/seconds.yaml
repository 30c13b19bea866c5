seed: 27
games: 12
seconds: true
headline: [minutes]
players: [high_first, random]
vary:
  draw: [one, until_playable]
