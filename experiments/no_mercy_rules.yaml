# uno-sim run experiments/no_mercy_rules.yaml
#
# No Mercy as it comes in the box, and then with one rule changed at a time.
name: no_mercy_rules
description: What does No Mercy's stacking do, and what do its other rules do?
seed: 1
games: 60_000             # for each of the 18 variants
fun_figures: true
keep_games: false
rules: {preset: no_mercy}
players: [heuristic, casual]   # one good player among casual ones

vary:
  change:
    as in the box: {stacking: up}
    no stacking: {stacking: none}
    stack like on like: {stacking: same}
    stack anything: {stacking: any}
    no seven-zero: {seven_zero: false}
    draw one card: {draw: one}

across:
  seats: [2, 4, 6]
