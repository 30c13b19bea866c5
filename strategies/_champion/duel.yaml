# Only the first player's place is taken. Games are cut short, as stalled ones teach little.
name: duel
games: 170_000
seats: 2
rules: {preset: official, max_turns: 900}
players: [&learner {strategy: random, name: learner}, champion_1]
across:
  table:
    champion_1: {}
    hoarder: {players: [*learner, hoarder.npz]}
