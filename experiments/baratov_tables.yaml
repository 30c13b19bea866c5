# uno-sim run experiments/baratov_tables.yaml
#
# baratov.yaml asks its question at one table. This asks whether the answer holds at others.
name: baratov_tables
description: Does the difference between Baratov and the official game depend on who is playing?
seed: 1
matches: 30_000           # for each of the 12 variants
fun_figures: true
seconds: true
keep_games: false

vary:
  preset: [official, baratov]

across:
  table:
    four good: {players: [heuristic], seats: 4}
    four random: {players: [random], seats: 4}
    four good but slow: {players: [heuristic], seats: 4, reflex: 0.3}
    two good: {players: [heuristic], seats: 2}
    six good: {players: [heuristic], seats: 6}
    mixed: {players: [high_first, hold_wilds, random], seats: 4}
