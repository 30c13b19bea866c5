# The names that people give rules, for the hint after an unknown key.
# `means` is what a name stands for here, and `negated` what "no_NAME" does. Each text between
# backticks is a setting as a file has it, and the tests try every one.

# Drawing
- names: draw_to_match draw_to_play draw_until draw_until_play draw_until_playable until_playable
    draw_until_match draw_until_you_can_play draw_until_valid keep_drawing infinite_draw
    unlimited_draw endless_draw continuous_draw forever_draw pick_up_until_playable
  means: "`draw: until_playable`"
  negated: "`draw: one`"
- names: draw_one draw_once single_draw draw_only_one
  means: "`draw: one`"
- names: force_play must_play mandatory_play compulsory_play auto_play
  means: "`play_drawn: must` (a playable card just drawn is laid) or `voluntary_draw: false` (a seat
    that can lay a card may not draw)"
  negated: "`play_drawn: may` (a card just drawn may be kept) or `voluntary_draw: true` (a seat that
    can lay a card may draw)"
- names: must_play_drawn force_play_drawn
  means: "`play_drawn: must`"
  negated: "`play_drawn: may`"
- names: play_drawn play_after_draw play_after_drawing draw_and_play draw_then_play
  means: "`play_drawn: may`"
  negated: "`play_drawn: never`"
- names: draw_ends_turn pass_after_draw draw_and_pass
  means: "`play_drawn: never`"
- names: voluntary_draw optional_draw free_draw draw_anytime draw_any_time always_draw renege
    reneging strategic_draw draw_by_choice
  means: "`voluntary_draw: true`"
  negated: "`voluntary_draw: false`"
- names: draw_skips skip_after_draw skip_on_draw draw_and_skip lose_turn lose_turn_after_draw
    draw2_skips draw4_skips skip_after_draw2 skip_after_draw4
  means: "`draw_skips: true`"
  negated: "`draw_skips: false`"
- names: play_after_penalty play_after_draw2 play_after_draw4
  means: "`draw_skips: false`"

# Answering a draw card
- names: stack progressive progressive_uno progressive_draw stack_draw stack_same stack_plus chain
    chain_draw chaining cumulative cumulative_draw accumulate accumulate_draw stack_penalties
    stack_draw4 draw4_on_draw4 stack_draw4_on_draw4
  means: "`stacking: same`"
  negated: "`stacking: none`"
- names: stack_draw2 draw2_on_draw2 stack_draw2_on_draw2 stack_draw2_only
  means: "`stacking: draw_two` (Draw Twos alone) or `stacking: same` (Wild Draw Fours too)"
  negated: "`stacking: none`"
- names: stack_any stack_all stack_mixed mix_stack cross_stack stack_draw2_draw4 draw2_on_draw4
    stack_draw2_on_draw4
  means: "`stacking: any` (either draw card on either) or `stacking: up` (only on one that draws no
    more)"
  negated: "`stacking: same`"
- names: stack_up stack_higher stack_equal_or_higher escalate
  means: "`stacking: up`"
- names: stack_must_match stack_match stack_colour stack_same_colour stack_match_colour
  means: "`stack_must_match: true`"
  negated: "`stack_must_match: false`"
- names: deflect deflection reflect reflection bounce redirect block block_draw deflect_draw
    reflect_draw dodge
  means: "`deflect: matching` (a Skip or Reverse of the colour passes a draw on) or `deflect: any`"
  negated: "`deflect: none`"
- names: reverse_draw reverse_deflects reverse_reflects reverse_blocks no_u
  means: "`deflect: matching` with `deflect_with: reverse`"
- names: skip_deflects skip_blocks skip_passes_draw
  means: "`deflect: matching` with `deflect_with: skip`"

# The Wild Draw Four
- names: bluff bluffing challenge challenging draw4_challenge draw4_bluff call_bluff
  means: "`draw_four: challenge`"
  negated: "`draw_four: free` (it may always be laid, and is never challenged) or `draw_four:
    restricted` (only by a seat without the current colour)"
- names: restrict_draw4 restricted_draw4 strict_draw4 honest_draw4 legal_draw4 draw4_last_resort
  means: "`draw_four: restricted`"
  negated: "`draw_four: free`"
- names: draw4_anytime free_draw4 draw4_any_time
  means: "`draw_four: free`"

# Laying more than one card, or out of turn
- names: jump_in jump jumping_in cut cut_in throw_in butt_in snap interrupt intercept interception
    out_of_turn play_out_of_turn speed_play
  means: "`jump_in: numbers` (with number cards) or `jump_in: all`"
  negated: "`jump_in: none`"
- names: double pair play_doubles play_pairs double_down double_play twins play_identical identical
    duplicates
  means: "`doubles: true`"
  negated: "`doubles: false`"
- names: set multiple play_multiple multi_play multi same_number same_rank play_same_number
    stack_numbers stack_same_number multiples triples
  means: "`sets: true` (any cards of one number) or `doubles: true` (two identical cards)"
  negated: "`sets: false` and `doubles: false`"

# What cards do
- names: seven_zero seven_o seveno 70 07 seven_swap seven_swaps_hands zero_rotate zero_pass
    zero_swap rotate_hands pass_hands
  means: "`seven_zero: true`"
  negated: "`seven_zero: false`"
- names: swap_hands trade_hands switch_hands
  means: "`edition: swap_hands` (the wild card) or `seven_zero: true` (on a 7)"
- names: shuffle_hands wild_shuffle_hands
  means: "`edition: shuffle_hands`"
- names: reverse_skips reverse_is_skip reverse_as_skip reverse_acts_as_skip two_player_skip
  means: "`two_player_reverse: skip`"
  negated: "`two_player_reverse: plain`"
- names: discard_all
  means: "`cards.discard_all.copies: 1`"
- names: skip_everyone skip_all
  means: "`cards.skip_everyone.copies: 1`"
- names: roulette colour_roulette
  means: "`cards.colour_roulette.copies: 4`"
- names: blank customisable_wild custom_wild
  means: "`cards.blank.copies: 3`"
- names: custom_cards special_cards deck_composition
  means: "`cards`"
- names: no_mercy show_em_no_mercy
  means: "`preset: no_mercy`"
- names: flip uno_flip dark_side
  means: "`preset: flip`"
- names: official classic standard original mattel box
  means: "`preset: official`"
- names: baratov russian
  means: "`preset: baratov`"

# The deal
- names: starting_cards start_cards initial_cards
  means: "`hand_size: 7` (the cards dealt) or `opening` (the card turned up)"
- names: starting_hand starting_hand_size start_hand initial_hand initial_hand_size cards_per_player
    cards_per_hand deal_size cards_dealt hand_cards
  means: "`hand_size: 7`"
- names: deck num_decks n_decks number_decks deck_count packs
  means: "`decks: 2`"
- names: double_deck two_decks
  means: "`decks: 2`"
- names: first_card opening_card
  means: "`opening`"
- names: start_on_number start_with_number first_number number_start
  means: "`opening: number`"
- names: handicap head_start
  means: "`extra_cards: 2`"

# Going out
- names: finish_on_wild end_on_wild win_on_wild win_with_wild out_on_wild go_out_on_wild wild_finish
    wild_last
  means: "`finish_on: any`"
  negated: "`finish_on: coloured`"
- names: finish_on_action end_on_action win_on_action win_with_action out_on_action action_finish
    go_out_on_action action_last end_on_special finish_on_special
  means: "`finish_on: any`"
  negated: "`finish_on: number`"
- names: finish_on_number end_on_number win_on_number out_on_number go_out_on_number number_finish
    last_number last_must_be_number must_end_on_number
  means: "`finish_on: number`"
  negated: "`finish_on: any`"
- names: call_uno say_uno uno_call call_penalty missed_uno forgot_uno forget_uno_penalty
    uno_call_penalty callout callout_penalty
  means: "`uno_penalty: 2`"
  negated: "`uno_penalty: 0`"
- names: knock_out elimination eliminate eliminated hand_limit card_limit max_cards max_hand
    max_hand_size bust
  means: "`mercy: 25`"
  negated: "`mercy: 0`"
- names: play_to_last play_to_end play_until_last play_until_one_left last_man_standing
    last_player_standing last_one_standing last_player_loses continue_after_win keep_playing
    play_for_places places placings
  means: "`play_on: true`"
  negated: "`play_on: false`"
- names: team team_play team_mode partner partnership 2v2 two_v_two 2_vs_2
  means: "`partners: true`"
  negated: "`partners: false`"
- names: open_cards open_hand face_up show_hands visible_hands reveal_hands
  means: "`open_hands: all`"
  negated: "`open_hands: none`"
- names: see_partner see_partner_hand show_partner_hand
  means: "`open_hands: partner`"

# Matches
- names: target_score target_points points_to_win score_to_win winning_score score_limit point_limit
    max_score max_points play_to
  means: "`target: 500`"
- names: winner_takes winner_takes_all winner_scores
  means: "`scoring: winner_takes`"
- names: own_hand lowest_wins lowest_score_wins golf golf_scoring
  means: "`scoring: own_hand`"
- names: turn_limit move_limit max_moves max_steps
  means: "`max_turns: 10000`"

# No option plays these
- names: run straight sequence consecutive slap slap_six slap_nine silent_seven stack_skips
    draw_limit max_draw max_stack stack_limit
  means: "a rule of your own in Python, listed under `house_rules`"
