# Copy this file and describe your own table:
#
#   uno-sim check my_table.yaml     finds mistakes, and plays nothing
#   uno-sim run my_table.yaml       says who wins, and what a change of rules would do
name: family              # results go to results/family
description: Who wins an evening at our table, and would it differ without stacking or jump-ins?
seed: 1                   # the same seed gives the same results
matches: 100_000          # whole evenings, for each variant; write `games` for single deals
fun_figures: true         # also count comebacks, long waits and the like
seconds: true             # also give minutes; `{scale_to_minutes: 12}` if your games take 12
headline: [win_rate, minutes_per_match]   # the figures that the report gives first
keep_games: false         # true also stores a row for every game

# Start from `baratov` or `official`, and change what you play differently.
# `uno-sim rules` lists every option.
rules:
  preset: baratov
  decks: 1
  target: 300             # the evening ends when somebody has this many points
  penalties:              # cards to draw; add your own by any name
    hidden_hand: 4

# Everybody keeps their neighbours, in the order listed below. `rotate` would shuffle them.
seating: circle

# A strategy makes the choices (`uno-sim strategies` lists them), and the traits are chances:
#   reflex       of being in time for a jump-in          (1 if not given)
#   forget_uno   of not calling UNO                      (0)
#   vigilance    of catching somebody else's missed call (1)
#   slips        of earning a penalty on any one turn    (none)
players:
  - name: sharp           # plays well, and misses little
    strategy: heuristic
    reflex: 0.9
  - name: slow            # is seldom in time
    strategy: hold_wilds
    reflex: 0.15
    vigilance: 0.3
  - name: forgetful       # misses a third of the calls, and now and then hides the hand
    strategy: hold_wilds
    reflex: 0.6
    vigilance: 0.5
    forget_uno: 0.33
    slips: {hidden_hand: 0.01}
  - name: cautious        # gets rid of points first
    strategy: high_first
    reflex: 0.6
    vigilance: 0.5
  - name: steady
    strategy: hold_wilds
    reflex: 0.6
    vigilance: 0.5

# What to compare. The first value of each is how you play now, and every combination is tried on
# the same deals. Delete this part to look at your table as it is.
vary:
  stacking: [same, none]
  jump_ins:               # a name of your own, whose labels each set several rules
    with: {jump_in: numbers, doubles: true}
    without: {jump_in: none, doubles: false}
