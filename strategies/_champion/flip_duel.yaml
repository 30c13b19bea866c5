# Only the first player's place is taken. Games are cut short, as stalled ones teach little.
name: flip_duel
games: 150_000
seats: 2
rules: {preset: flip, max_turns: 600}
players: [&learner {strategy: random, name: learner}, heuristic]
across:
  table:
    heuristic: {}
    casual: {players: [*learner, casual]}
