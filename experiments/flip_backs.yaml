# uno-sim run experiments/flip_backs.yaml
#
# Everybody plays as `heuristic` does, but only the watcher may time its flips by the others' backs.
name: flip_backs
description: What is it worth in Flip to time one's flips by the backs of the others' cards?
seed: 1
games: 300_000            # for each of the 6 variants
keep_games: false
rules: {preset: flip}
players:
  - {strategy: heuristic, name: watcher}
  - {strategy: heuristic, name: rival, params: {watch_backs: false}}

vary:
  habit:
    ignores the backs: {watcher.watch_backs: false}
    times its flips by them: {watcher.watch_backs: true}

across:
  seats: [2, 4, 6]
