# The matches of the second training: some to keep what it knows, and most where it was weakest.
matches: 3_000
players: [{strategy: random, name: learner}, learned]
across:
  table:
    baratov_2: {seats: 2}
    baratov_2_no_stacking: {seats: 2, stacking: none}
    baratov_4: {seats: 4}
    baratov_4_again: {seats: 4}
    baratov_4_neither: {seats: 4, stacking: none, jump_in: none, doubles: false}
    official_2: {seats: 2, preset: official, target: 250}
    official_4: {seats: 4, preset: official}
    official_4_again: {seats: 4, preset: official}
    official_4_third: {seats: 4, preset: official}
    official_4_fourth: {seats: 4, preset: official}
    official_4_fifth: {seats: 4, preset: official}
