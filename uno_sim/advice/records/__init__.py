"""Game records: one game from one seat's side, as `play` writes it or a person types it.

`read` reads the file, and `actions` each move in it. `reenact` has the engine play them, with
`stand_ins` for the cards that the record does not name: `choosing` answers the engine's questions,
and `following` hears its events. `sightings` keeps what is known of the cards, and the `ledger`
finds hidden ones that fit it all. `write` goes the other way.
"""
