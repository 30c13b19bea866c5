# The best rules found, from `uno-sim design`. Play them with `uno-sim run`.
name: short-best
seed: 34
keep_games: false
games: 186
rules:
  preset: baratov
  decks: 1
  hand_size: 4
  opening: dealer_plays
  stacking: same
  jump_in: numbers
  doubles: true
  draw: one
  play_drawn: may
  voluntary_draw: false
  draw_four: free
  two_player_reverse: plain
  seven_zero: false
  last_card_effect: false
  uno_penalty: 2
  penalties:
    hidden_hand: 4
  scoring: own_hand
  target: 300
  max_turns: 10000
  edition: classic
  cards: {}
  deflect: none
  deflect_with: both
  stack_must_match: false
  jump_in_stack: replace
  draw_skips: true
  sets: false
  finish_on: any
  mercy: 0
  knock_out_points: 250
  play_on: false
  partners: false
  open_hands: none
  house_rules: []
players:
- strategy: high_first
  name: high_first
  params:
    challenge: 0.0
- strategy: random
  name: random
  params:
    challenge: 0.0
seats: 2
