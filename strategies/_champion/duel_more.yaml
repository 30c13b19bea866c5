games: 60_000
seats: 2
rules: {preset: official, max_turns: 450}
players: [&learner {strategy: random, name: learner}, heuristic]
across:
  table:
    heuristic: {}
    casual: {players: [*learner, casual]}
    tuned: {players: [*learner, tuned]}
    free_fours: {draw_four: free, players: [*learner, random]}
    stacking: {stacking: same, two_player_reverse: plain}
