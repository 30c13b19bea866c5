"""Turns plain Python over ctypes records into machine code. Only here is Numba used."""
