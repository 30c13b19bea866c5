"""House rules in Python, to use as they are or to copy."""
