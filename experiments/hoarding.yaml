# uno-sim run experiments/hoarding.yaml
name: hoarding
description: What does drawing by choice do to the two-player game?
seed: 2027
games: 4000               # for each of the 12 variants
seats: 2
rules: {max_turns: 2000}

vary:
  voluntary_draw: [false, true]

across:
  preset: [official, flip]
  rival:
    casual: {players: [champion, casual]}
    heuristic: {players: [champion, heuristic]}
    champion: {players: [champion, {strategy: champion, name: rival}]}
