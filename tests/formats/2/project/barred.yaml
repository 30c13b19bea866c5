description: The release switched off what players infer under any rule with `allows`.
seed: 32
games: 200
rules: {preset: official, house_rules: [own/no_wild_on_wild.py]}
players: [heuristic, hold_wilds]
