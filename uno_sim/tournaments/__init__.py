"""Rating strategies against each other."""
