"""What a run found, for people to read: on a terminal, in a notebook cell and on a page."""
