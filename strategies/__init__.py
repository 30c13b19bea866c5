"""The built-in strategies: one file each, written against the public contract alone."""
