seed: 21
games: 12
rules: no_mercy
fun_figures: true
seats: 3
players: [heuristic, random]
vary:
  mercy: [25, 20]
