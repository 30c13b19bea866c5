"""The results folder: its manifest, chunks, game rows and CSV tables.

`folder` says how a run uses one, and `identity` whether it holds the same experiment. Only
`upgrade` knows how earlier releases stored things.
"""
