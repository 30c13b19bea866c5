# The table at which `champion` trained most: its games are short, and small gains take many to show.
name: champion
seed: 0
games: 5_000_000
seats: 2
players: [{strategy: random, name: learner}, learned]  # only the first one's place is taken
