# The lone games that `champion` played most in its first training.
name: first
seed: 0
games: 100_000
players: [{strategy: random, name: learner}, learned]  # only the first one's place is taken
across:
  table:
    # Games at two seats are short, and reward skill most.
    baratov_2: {seats: 2}
    baratov_2_again: {seats: 2}
    baratov_2_once_more: {seats: 2}
    baratov_2_number: {seats: 2, opening: number}
    baratov_4: {seats: 4}
    baratov_4_again: {seats: 4}
    official_2: {seats: 2, preset: official}
    official_2_again: {seats: 2, preset: official}
    official_4: {seats: 4, preset: official}
    no_mercy_2: {seats: 2, preset: no_mercy, players: &random [{strategy: random, name: learner}, random]}
    no_mercy_2_again: {seats: 2, preset: no_mercy, players: *random}
    no_mercy_4: {seats: 4, preset: no_mercy, players: *random}
