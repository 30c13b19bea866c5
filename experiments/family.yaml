# Copy this file and describe your own table:
#
#   uno-sim check my_table.yaml     finds mistakes, and plays nothing
#   uno-sim run my_table.yaml       says who wins, and what a change of rules would do
name: family              # results go to results/family
description: >
  Who wins an evening at our table? What helps the youngest more: two cards fewer, or no jump-ins?
seed: 1                   # the same seed gives the same results
matches: 50_000           # whole evenings, for each variant; write `games` for single deals
fun_figures: true         # also count comebacks, long waits and the like
seconds: true             # also give minutes; `{scale_to_minutes: 12}` if your games take 12
headline: [win_rate, minutes_per_match]   # the figures that the report gives first
keep_games: false         # true also stores a row for every game

# Start from `baratov`, `official` or `no_mercy`, and change what you play differently.
# `uno-sim rules` lists every option.
rules:
  preset: baratov
  edition: shuffle_hands  # a 112-card box; `classic` has 108
  cards:
    blank: {copies: 2}    # one of its three blank wilds is lost
    # draw_three: {copies: 1, points: 30, draw: 3}    # a card of your own, one in each colour
  deflect: matching       # a Skip or a Reverse of the right colour passes a draw on
  finish_on: coloured     # nobody goes out on a wild
  target: 300             # the evening ends when somebody has this many points
  penalties:              # cards to draw; add your own by any name
    hidden_hand: 4
  # sets: true            # lay all your cards of one number at once
  # mercy: 25             # a hand this large is out of the game
  # play_on: true         # the rest play on, to see who comes last
  # partners: true        # opposite seats win together; needs an even table of four or more
  # house_rules: [kind.py]    # anything else, written in Python

# Everybody keeps their neighbours, in the order listed below. `rotate` would shuffle them.
seating: circle

# A strategy makes the choices (`uno-sim strategies` lists them). `child` and `casual` are our
# guesses at how people play. The traits are chances, but for the last:
#   reflex       of being in time for a jump-in          (1 if not given)
#   forget_uno   of not calling UNO                      (0)
#   vigilance    of catching somebody else's missed call (1)
#   slips        of earning a penalty on any one turn    (none)
#   extra_cards  a handicap: cards dealt more, or fewer  (0)
players:
  - name: sharp           # plays well, and misses little
    strategy: heuristic
    reflex: 0.9
  - name: chatty          # plays soundly when paying attention
    strategy: casual
    reflex: 0.6
    vigilance: 0.5
  - name: youngest        # lays the exciting cards first, and is seldom in time
    strategy: child
    reflex: 0.15
    vigilance: 0.3
    forget_uno: 0.2
  - name: cautious        # gets rid of points first
    strategy: high_first
    reflex: 0.6
    vigilance: 0.5
  - name: forgetful       # misses a third of the calls, and now and then hides the hand
    strategy: casual
    reflex: 0.6
    vigilance: 0.5
    forget_uno: 0.33
    slips: {hidden_hand: 0.01}

# What to compare. The first value of each is how you play now, and every combination is tried on
# the same deals. Delete this part to look at your table as it is.
vary:
  youngest.extra_cards: [0, -2]
  jump_ins:               # a name of your own, whose labels each set several rules
    with: {jump_in: numbers, doubles: true}
    without: {jump_in: none, doubles: false}
