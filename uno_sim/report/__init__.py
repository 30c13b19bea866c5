"""What a run found, in words, figures and a page."""
