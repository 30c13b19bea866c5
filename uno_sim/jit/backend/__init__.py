"""Teaches Numba the structs, handles and intrinsics. No other code uses its internals."""
