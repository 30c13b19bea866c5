"""The tables at which `champion` was trained, as experiment files."""
