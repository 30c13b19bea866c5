# uno-sim run experiments/habits.yaml
#
# One player changes one habit, among ordinary players. Add --matches 60000 for whole evenings.
name: habits
description: Which rules of thumb win games of Baratov?
seed: 1
games: 400_000            # for each of the 33 variants
keep_games: false
rules: {preset: baratov}

vary:
  habit:
    ordinary: {players: [{strategy: "habits.py:Ordinary", name: subject}, hold_wilds]}
    spends wilds like any card: {players: [{strategy: "habits.py:SpendsWilds", name: subject}, hold_wilds]}
    never stacks: {players: [{strategy: "habits.py:NeverStacks", name: subject}, hold_wilds]}
    never jumps in: {players: [{strategy: "habits.py:NeverJumpsIn", name: subject}, hold_wilds]}
    leaves what they drew on: {players: [{strategy: "habits.py:MissingColour", name: subject}, hold_wilds]}
    lays its longest colour: {players: [{strategy: "habits.py:LongColour", name: subject}, hold_wilds]}
    lays pairs first: {players: [{strategy: "habits.py:PairsFirst", name: subject}, hold_wilds]}
    saves Draw Twos: {players: [{strategy: "habits.py:SavesDrawTwos", name: subject}, hold_wilds]}
    saves attacks for the end: {players: [{strategy: "habits.py:HitsLate", name: subject}, hold_wilds]}
    keeps a drawn wild: {players: [{strategy: "habits.py:KeepsDrawnWilds", name: subject}, hold_wilds]}
    sheds points at the end: {players: [{strategy: "habits.py:ShedsPoints", name: subject}, hold_wilds]}

across:
  seats: [2, 4, 6]
