"""The only code that knows the rules.

A game moves in *steps*. Each is a function that does one thing from the rules to one game, and
returns what the game waits for next: another step, or a strategy's decision. `scheduler` takes a
batch of games through them. All of it is plain Python that `uno_sim.jit` compiles.
"""

# Raise this whenever a seeded game could come out differently.
ENGINE_VERSION = 1
