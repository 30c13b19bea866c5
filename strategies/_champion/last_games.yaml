# The second training of `champion` is mostly on lone games, where skill is slowest to show.
name: champion
seed: 1
games: 75_000
players: [{strategy: random, name: learner}, learned]
across:
  table:
    baratov_2: {seats: 2}
    baratov_2_again: {seats: 2}
    baratov_2_third: {seats: 2}
    baratov_2_fourth: {seats: 2}
    baratov_2_fifth: {seats: 2}
    baratov_4: {seats: 4}
    official_2: {seats: 2, preset: official}
    official_4: {seats: 4, preset: official}
    official_4_again: {seats: 4, preset: official}
    official_4_third: {seats: 4, preset: official}
    no_mercy_2: {seats: 2, preset: no_mercy, players: &random [{strategy: random, name: learner}, random]}
    no_mercy_2_again: {seats: 2, preset: no_mercy, players: *random}
    no_mercy_2_third: {seats: 2, preset: no_mercy, players: *random}
