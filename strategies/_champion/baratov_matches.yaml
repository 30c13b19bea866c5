# More matches: under the other scoring, and with other rules.
matches: 4_000
players: [{strategy: random, name: learner}, learned]
across:
  table:
    official_2: {seats: 2, preset: official}
    official_2_short: {seats: 2, preset: official, target: 250}
    baratov_3: {seats: 3, target: 200}
    baratov_6: {seats: 6, decks: 4}
    winner_takes_3: {seats: 3, scoring: winner_takes}
    own_hand_official_3: {seats: 3, preset: official, scoring: own_hand, target: 200}
    no_stacking_2: {seats: 2, stacking: none}
    no_stacking_4: {seats: 4, stacking: none, jump_in: none, doubles: false}
    no_jump_ins_4: {seats: 4, jump_in: none, doubles: false}
    partners_4: {seats: 4, partners: true, players: &any [{strategy: random, name: learner}, heuristic]}
    play_on_4: {seats: 4, play_on: true, target: 100, players: *any}
    no_mercy_2: {seats: 2, preset: no_mercy, players: *any}
    no_mercy_4: {seats: 4, preset: no_mercy, target: 500, players: *any}
