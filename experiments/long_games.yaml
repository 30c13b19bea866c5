# uno-sim run experiments/long_games.yaml
#
# Each house rule is added alone to the official game.
name: long_games
description: Which common house rules make a game drag, and which speed it up?
seed: 1
games: 40_000             # for each of the 48 variants
seconds: true
headline: [minutes]
keep_games: false
rules: {preset: official}
players: [casual]         # in every seat

vary:
  house_rule:
    official: {preset: official}
    draw until playable: {draw: until_playable}
    play on to the last: {play_on: true}
    keep a drawn card: {play_drawn: never}
    deal ten cards: {hand_size: 10}
    go out on numbers only: {finish_on: number}
    never go out on a wild: {finish_on: coloured}
    seven-zero: {seven_zero: true}
    the Shuffle Hands deck: {edition: shuffle_hands}
    the Swap Hands deck: {edition: swap_hands}
    stack anything: {stacking: any}
    deflect with any colour: {deflect: any}
    take a draw and play: {draw_skips: false}
    jump in on anything: {jump_in: all}
    lay sets of a number: {sets: true}
    deal five cards: {hand_size: 5}

across:
  seats: [2, 4, 6]
