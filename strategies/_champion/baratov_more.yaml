# More lone games, so that `champion` knows what each option and each effect of a card changes.
games: 20_000
players: [{strategy: random, name: learner}, heuristic]
across:
  table:
    baratov_3: {seats: 3}
    baratov_6: {seats: 6}
    no_stacking_2: {seats: 2, stacking: none}
    no_stacking_4: {seats: 4, stacking: none}
    no_jump_ins_2: {seats: 2, jump_in: none, doubles: false}
    no_jump_ins_4: {seats: 4, jump_in: none, doubles: false, stacking: draw_two, play_drawn: must}
    four_decks_2: {seats: 2, decks: 4}
    four_decks_8: {seats: 8, decks: 4}
    strict_3: {seats: 3, stacking: up, draw_four: restricted, play_drawn: never}
    sevens_2: {seats: 2, seven_zero: true, stacking: any}
    sevens_4: {seats: 4, seven_zero: true, jump_in: all, stacking: any, jump_in_stack: add}
    until_playable_3: {seats: 3, draw: until_playable}
    partners_4: {seats: 4, partners: true}
    open_partners_4: {seats: 4, partners: true, open_hands: partner}
    partners_6: {seats: 6, partners: true, deflect: matching}
    play_on_4: {seats: 4, play_on: true}
    deflect_2: {seats: 2, deflect: matching, stack_must_match: true}
    deflect_4: {seats: 4, deflect: any, stacking: any, mercy: 15}
    sets_2: {seats: 2, sets: true, finish_on: number}
    sets_4: {seats: 4, sets: true, draw_skips: false, finish_on: coloured}
    open_2: {seats: 2, open_hands: all, draw_skips: false}
    own_deck_2:
      seats: 2
      cards: {discard_all: {copies: 1}, skip_everyone: {copies: 1}, wild_draw_six: {copies: 2}}
    own_deck_4:
      seats: 4
      edition: shuffle_hands
      cards:
        draw_one: {copies: 2, draw: 1}
        double_skip: {copies: 1, skip: 2}
        colour_roulette: {copies: 2}
