seed: 13
games: 40
seats: 2
on_error: disqualify
time_limit: 1
entrants: [random, high_first, hold_wilds, bots/broken.py, bots/slow.py]
