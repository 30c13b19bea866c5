"""The only code that knows the rules.

A game moves in *steps*. Each is a function that does one thing from the rules to one game, and
returns the queue that the game joins next: another step's, or a strategy's. `scheduler` takes a
batch of games through those queues. All of it is plain Python that `uno_sim.machine` compiles.
"""

# Raise this whenever a seeded game could come out differently.
ENGINE_VERSION = 1
