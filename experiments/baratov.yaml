# uno-sim run experiments/baratov.yaml
#
# Baratov is said to be faster, more fun and more interesting than the official game. This plays
# both as whole matches, and then the official game with one Baratov rule at a time.
name: baratov
description: Is Baratov quicker and livelier than the official game, and which rule makes it so?
seed: 1
matches: 40_000           # for each of the 22 variants; a match is about 6 to 14 games
fun_figures: true         # changes of lead, comebacks, the largest draw, waits and real choices
seconds: true             # minutes too, at the default seconds for a turn, a card and a deal
headline: [minutes_per_match, lead_changes]
keep_games: false         # the tables only; `uno-sim replay` still shows any game
rules: {preset: official}

# Four ways to play, since who wins a game and who wins a match can differ: `high_first` sheds
# points, which goes out less often but pays where one's own hand counts against one.
players: [heuristic, high_first, hold_wilds, random]

vary:
  rule_set:
    official: {preset: official}
    baratov: {preset: baratov}
    # The official game with a single rule of Baratov's. Its Reverse differs only at two seats,
    # and its penalty for a hidden hand only for players who slip (see penalties.yaml).
    stacking only: {stacking: same}
    jump-ins only: {jump_in: numbers}
    doubles only: {doubles: true}
    opening only: {opening: dealer_plays}
    must play only: {voluntary_draw: false}
    free Draw Four only: {draw_four: free}
    last card only: {last_card_effect: false}
    scoring only: {scoring: own_hand}
    target only: {target: 300}

across:
  decks: [1, 4]           # the box holds one; Baratov's authors mix four
