# How many cards should each of a family be dealt, so that all win about equally often?
#
#   uno-sim design fair_table.yaml
#
# `child` and `casual` are our guesses at how people play. Change the players to suit your table.
name: fair_table
description: The handicaps, in cards dealt, that bring a family's win rates closest together.
seed: 1
games: 4_000_000          # for the whole search
seating: circle           # everybody keeps their neighbours, and the deal goes round
players:
  - {name: sharp, strategy: heuristic, reflex: 0.9}
  - {name: parent, strategy: casual, reflex: 0.6, vigilance: 0.6}
  - {name: granny, strategy: casual, reflex: 0.15, vigilance: 0.3, forget_uno: 0.1}
  - {name: child, strategy: child, reflex: 0.4, vigilance: 0.3, forget_uno: 0.4}

goal:
  fair: true

# Cards dealt on top of the usual seven, or fewer if negative.
vary:
  sharp.extra_cards: [0, 1, 2, 3, 4, 5, 6, 7, 8]
  parent.extra_cards: [0, -1, 1, 2, 3, 4, 5, 6]
  granny.extra_cards: [0, -2, -1, 1, 2, 3, 4]
  child.extra_cards: [0, -5, -4, -3, -2, -1]
