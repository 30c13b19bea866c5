"""Teaches Numba the records, handles and primitives. No other code uses its internals."""
