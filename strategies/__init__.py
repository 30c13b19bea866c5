"""The built-in strategies: one file each, written against the public contract.

`learned` also takes its vector arithmetic from `uno_sim.jit`.
"""
