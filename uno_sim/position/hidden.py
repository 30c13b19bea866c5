"""Pickles of the first release name this module."""

from uno_sim.position.determinise import Hidden

__all__ = ["Hidden"]
