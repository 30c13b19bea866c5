# Which rules give skill most say in a six-player game, and keep it short?
#
#   uno-sim design most_skill.yaml
name: most_skill
description: The rules under which one good player beats five random ones most often, in under 45 turns.
seed: 1
games: 4_000_000          # for the whole search
seats: 6
players:
  - {strategy: heuristic, name: sharp}
  - random                # fills the other five seats

goal:
  maximise: sharp.win_rate
  at_most: {turns: 45}

# The values to search among. Each first value is Baratov's.
vary:
  decks: [1, 2, 4]
  hand_size: [7, 4, 5, 6, 8, 9, 10]
  opening: [dealer_plays, official, number]
  stacking: [same, none, draw_two, up, any]
  jump_in: [numbers, none, all]
  doubles: [true, false]
  draw: [one, until_playable]
  play_drawn: [may, must, never]
  voluntary_draw: [false, true]
  draw_four: [free, restricted, challenge]
  seven_zero: [false, true]
  deflect: [none, matching, any]
  draw_skips: [true, false]
  sets: [false, true]
  finish_on: [any, coloured, number]
