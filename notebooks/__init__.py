"""The shipped notebooks, which `uno-sim init` copies."""
