"""The conformance test for strategies, and the check of experiment files."""
