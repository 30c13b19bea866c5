"""Statistics as pure functions. Nothing here knows the engine, files or workers."""
