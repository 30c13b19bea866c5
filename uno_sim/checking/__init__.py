"""The conformance test for strategies."""
