# uno-sim run experiments/flip_memory.yaml
#
# After a flip, the backs that a seat showed are its hand. One player remembers them.
name: flip_memory
description: What is it worth in Flip to remember the backs that the next seat showed?
seed: 1
games: 180_000            # for each of the 6 variants
keep_games: false
rules: {preset: flip}

vary:
  habit:
    ignores the backs: {players: [{strategy: "habits.py:Ordinary", name: subject}, hold_wilds]}
    remembers them: {players: [{strategy: "habits.py:RemembersBacks", name: subject}, hold_wilds]}

across:
  seats: [2, 4, 6]
