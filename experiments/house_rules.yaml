# uno-sim run experiments/house_rules.yaml
#
# The house rules that people add to the official game, each alone and then all at once.
# `uno-sim rules` says what each value means.
name: house_rules
description: What does each common house rule do to length, liveliness and the reward for skill?
seed: 1
games: 250_000            # for each of the 33 variants
fun_figures: true
keep_games: false
rules: {preset: official}

players:                  # one good player among ordinary ones
  - heuristic
  - hold_wilds

vary:
  house_rule:
    official: {preset: official}
    stack Draw Twos: {stacking: draw_two}
    stack like on like: {stacking: same}
    stack upwards: {stacking: up}
    stack anything: {stacking: any}
    jump in on numbers: {jump_in: numbers}
    jump in on anything: {jump_in: all}
    doubles: {doubles: true}
    draw until playable: {draw: until_playable}
    seven-zero: {seven_zero: true}
    all at once: {stacking: any, jump_in: all, doubles: true, draw: until_playable, seven_zero: true}

across:
  seats: [2, 4, 6]
