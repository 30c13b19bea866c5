seed: 12
matches: 6
seating: circle
rules: {target: 120}
players: [hold_wilds, high_first, random]
vary:
  scoring: [own_hand, winner_takes]
