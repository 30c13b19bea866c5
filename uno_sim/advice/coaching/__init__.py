"""`coach`: the few habits that would help a player most, at its own table."""
