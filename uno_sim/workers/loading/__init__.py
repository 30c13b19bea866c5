"""Finds strategies and house rules, and packs them so that any worker can load the very same code.

`find` turns whatever a user calls a strategy into a `Source`. There is one kind for each way of
naming one: `installed` (built-ins and plug-ins), `files` (a user's file or a trained policy) and
`objects` (a class from a script or a notebook). `references` handles a parameter that names another
strategy, `submissions` finds the entrants in a folder, and `house_rules` makes listed rules ready
for the simulator.
"""
