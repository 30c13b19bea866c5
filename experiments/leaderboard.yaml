# uno-sim tournament experiments/leaderboard.yaml
#
# Add --matches 30000 to rank them by whole matches.
name: leaderboard
description: Which built-in wins most at a Baratov table?
seed: 1
games: 300_000            # in all, for each size of table
keep_games: false
rules: {preset: baratov}
across:
  seats: [2, 4]

entrants: [
  champion, learned, tuned, heuristic, match_player, attacker, bluffer, colour_keeper, counter,
  defender, detective, dumper, casual, child, high_first, hold_wilds, random,
]
