# uno-sim run experiments/flip.yaml
#
# Each box by its own rules. Flip's cards have two sides, and the dark one has the harsher draws.
name: flip
description: Is UNO Flip longer than the classic game, and does it favour comebacks or skill?
seed: 1
games: 240_000            # for each of the 6 variants
seconds: true
fun_figures: true
keep_games: false
players: [heuristic, casual]   # one good player among casual ones

vary:
  box:
    classic: {preset: official}
    Flip: {preset: flip}

across:
  seats: [2, 4, 6]
