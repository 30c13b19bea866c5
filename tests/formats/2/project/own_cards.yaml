seed: 25
games: 12
rules:
  cards:
    draw_three: {points: 30, draw: 3}
    draw_four: {copies: 1, draw: 4}
players: [heuristic, random]
vary:
  cards.draw_three.copies: [0, 2]
