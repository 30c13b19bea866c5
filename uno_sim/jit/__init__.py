"""Turns plain Python over ctypes records into machine code.

`records` and `primitives` are the little language that the engine and the view are written in. It
runs as it stands, and `native.entry_point` compiles it. Only `bridge` knows Numba's internals, and
it is imported only when something is not yet in the cache.
"""
