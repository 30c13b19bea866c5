"""Turns plain Python over ctypes structs into machine code.

`structs` and `intrinsics` are the dialect that the engine and the view are written in. It runs as
it stands, and `cache.entry_point` compiles it. Only `backend` knows Numba's internals, and it is
imported only when something is not yet in the cache.
"""
