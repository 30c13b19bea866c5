# uno-sim run experiments/comebacks.yaml
#
# The games behind two questions about a seat: does stacking help whoever is behind, and what is a
# dealt Wild Draw Four worth? notebooks/4_questions_with_a_condition.ipynb asks them.
name: comebacks
description: Does stacking make comebacks more common among four good players?
seed: 1
games: 200_000            # for each of the 3 variants
fun_figures: true
headline: [comeback]
rules: {preset: baratov}
seats: 4
players: [heuristic]

vary:
  stacking: [none, same, any]
