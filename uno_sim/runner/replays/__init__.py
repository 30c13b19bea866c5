"""Any game of a run, played again from its seed: told move by move, or as a table of events."""
