# uno-sim run experiments/champion.yaml
#
# Add --matches 10000 for whole matches.
name: champion
description: How far ahead of its forerunner is one seat of champion?
seed: 2027
games: 100_000            # for each of the 12 tables
players: [champion, champion_1]
rules: {max_turns: 2000}

across:
  table:
    Baratov: {preset: baratov}
    official: {preset: official}
    official, no drawing by choice: {preset: official, voluntary_draw: false}
    No Mercy: {preset: no_mercy}
    Flip: {preset: flip}
    Flip, against heuristic: {preset: flip, players: [champion, heuristic]}
  seats: [2, 4]
