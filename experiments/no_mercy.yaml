# uno-sim run experiments/no_mercy.yaml
#
# No Mercy has 168 cards, draws of up to ten, and a limit: a hand of 25 cards is knocked out.
name: no_mercy
description: Is No Mercy longer than the classic game, and does a good player win it more often?
seed: 1
games: 60_000             # for each of the 12 variants
seconds: true

vary:
  box:
    classic: {preset: official}
    No Mercy: {preset: no_mercy}

across:
  rivals:                 # of one good player
    casual: {players: [heuristic, casual]}
    random: {players: [heuristic, random]}
  seats: [2, 4, 6]
