# The tables at which `learned` was trained. docs/how-to/learning.md has the command.
name: learned
seed: 0
games: 400_000
players:
  - {strategy: random, name: learner}  # only its place is taken
  - heuristic                          # only measures it
across:
  table:
    # The presets. Games at two seats are short, and reward skill most.
    baratov_2: {seats: 2}
    baratov_2_again: {seats: 2, opening: number}
    baratov_2_once_more: {seats: 2, opening: official}
    baratov_3: {seats: 3}
    baratov_4: {seats: 4}
    baratov_6: {seats: 6}
    official_2: {seats: 2, preset: official}
    official_3: {seats: 3, preset: official}
    official_4: {seats: 4, preset: official}
    official_6: {seats: 6, preset: official}
    # Other rules, so that it knows what each option changes.
    no_stacking_2: {seats: 2, stacking: none}
    no_stacking_5: {seats: 5, stacking: none}
    no_jump_ins_2: {seats: 2, jump_in: none, doubles: false}
    no_jump_ins_4: {seats: 4, jump_in: none, doubles: false, stacking: draw_two, play_drawn: must}
    four_decks_2: {seats: 2, decks: 4}
    four_decks_8: {seats: 8, decks: 4}
    must_lay_2: {seats: 2, preset: official, voluntary_draw: false, draw_four: free}
    must_lay_6: {seats: 6, preset: official, voluntary_draw: false, draw_four: free}
    free_fours_4: {seats: 4, preset: official, draw_four: free}
    strict_3: {seats: 3, stacking: up, draw_four: restricted, play_drawn: never}
    official_stacking_4: {seats: 4, preset: official, stacking: same}
    sevens_2: {seats: 2, seven_zero: true, stacking: any}
    sevens_4: {seats: 4, seven_zero: true, jump_in: all, stacking: any}
    until_playable_3: {seats: 3, draw: until_playable}
