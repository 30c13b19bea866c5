"""Finding strategies, and packing them for workers."""
