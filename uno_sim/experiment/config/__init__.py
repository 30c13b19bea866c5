"""From a file as people type it to the variants that it asks for."""
