"""The shipped experiments, which `uno-sim init` copies."""
