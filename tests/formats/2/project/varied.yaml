description: Two factors in two settings.
seed: 11
games: 24
fun_figures: true
forget_uno: 0.2
players: [{strategy: high_first, name: bold, params: {challenge: 0.5}, reflex: 0.6}, random]
vary:
  preset: [official, baratov]
  bold.slips.hidden_hand: [0, 0.1]
across:
  seats: [2, 3]
rules: {penalties: {hidden_hand: 3}}
