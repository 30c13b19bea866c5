# uno-sim run experiments/penalties.yaml
#
# Four players use the same strategy, and one of them is careless. Whatever that one loses against
# the fair share of 25% is the cost of the slips.
name: penalties
description: What do forgetting to call UNO and hiding one's hand cost?
seed: 1
games: 400_000            # for each of the 20 variants
keep_games: false
seats: 4
rules:
  preset: baratov
  uno_penalty: 2                # cards for a missed call
  penalties: {hidden_hand: 4}   # cards for not showing how many one holds

# Everybody has the default vigilance of 1, so every missed call is caught: the cost found is the
# most that it can be. Try --set vigilance=0.3 for a table that pays less attention.
players:
  - {name: careless, strategy: heuristic}
  - {name: careful, strategy: heuristic}

vary:
  careless.forget_uno: [0, 0.1, 0.25, 0.5, 1]         # the chance at each call
  careless.slips.hidden_hand: [0, 0.01, 0.02, 0.05]   # the chance on each turn
