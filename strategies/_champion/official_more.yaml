games: 35_000
seats: 4
rules: official
players: [&learner {strategy: random, name: learner}, heuristic]
across:
  table:
    three: {seats: 3, players: [*learner, champion_1]}
    four_casual: {players: [*learner, casual]}
    six: {seats: 6}
    must_lay: {voluntary_draw: false, players: [*learner, champion_1]}
    free_fours: {draw_four: free}
    stacking: {stacking: same, jump_in: numbers}
    partners: {partners: true}
    play_on: {seats: 3, play_on: true}
    swap_hands: {edition: swap_hands, seven_zero: true}
