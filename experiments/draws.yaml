# uno-sim run experiments/draws.yaml
#
# In the official game, whoever faces a Draw Two or a Wild Draw Four takes the cards and loses the
# turn. This tries every other way to answer one.
name: draws
description: What does each way of answering a draw card do to a game, and to a good player's wins?
seed: 1
games: 150_000            # for each of the 48 variants
fun_figures: true
keep_games: false
rules: {preset: official}
players: [heuristic, hold_wilds]   # one good player among ordinary ones

vary:
  answer:
    take the cards: {stacking: none}
    take them and play: {draw_skips: false}
    # Stacking: lay another draw card, and the next seat faces the sum.
    stack Draw Twos: {stacking: draw_two}
    stack like on like: {stacking: same}
    stack upwards: {stacking: up}
    stack what matches: {stacking: any, stack_must_match: true}
    stack anything: {stacking: any}
    # Deflecting: lay a Skip or a Reverse, and another seat faces the same sum.
    deflect, matching Skip: {deflect: matching, deflect_with: skip}
    deflect, matching Reverse: {deflect: matching, deflect_with: reverse}
    deflect, either matching: {deflect: matching}
    deflect, either, any colour: {deflect: any}
    stack and deflect, matching: {stacking: any, stack_must_match: true, deflect: matching}
    stack and deflect, anything: {stacking: any, deflect: any}
    # Like on like with jump-ins on any card, and three rules for the sum after a jump-in.
    jump-ins keep the sum: {stacking: same, jump_in: all, jump_in_stack: replace}
    jump-ins add to it: {stacking: same, jump_in: all, jump_in_stack: add}
    jump-ins clear it: {stacking: same, jump_in: all, jump_in_stack: clear}

across:
  seats: [2, 4, 6]
