# uno-sim run experiments/longest_games.yaml
#
# Three of the rules that drag in long_games.yaml, all at once, and then with a limit on a hand.
name: longest_games
description: How long is a game under three rules that drag, and does a knock-out limit cure it?
seed: 1
games: 40_000             # for each of the 9 variants
seconds: true
headline: [minutes]
keep_games: false
rules: {preset: official}
players: [casual]         # in every seat

vary:
  added:
    none: {mercy: 0}
    all three: {draw: until_playable, play_on: true, finish_on: number}
    all three, out at 15 cards: {draw: until_playable, play_on: true, finish_on: number, mercy: 15}

across:
  seats: [2, 4, 6]
