"""The built-in strategies: one file each.

The hand-written ones share `_sensible`, and the trained ones the network in `_policy`.
"""
