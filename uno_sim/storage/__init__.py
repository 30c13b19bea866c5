"""The results folder: its manifest, chunks, game rows and CSV tables."""
