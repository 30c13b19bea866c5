# uno-sim run experiments/flip_rules.yaml
#
# The same house rules, added one at a time to each box.
name: flip_rules
description: What do stacking and jump-ins do to Flip, whose draws are of one and of five?
seed: 1
games: 240_000            # for each of the 10 variants
fun_figures: true
keep_games: false
seats: 4
players: [heuristic, casual]   # one good player among casual ones

vary:
  change:
    as in the box: {}
    stack like on like: {stacking: same}
    stack anything: {stacking: any}
    jump in on numbers: {jump_in: numbers}
    jump in on anything: {jump_in: all}

across:
  box:
    classic: {preset: official}
    Flip: {preset: flip}
