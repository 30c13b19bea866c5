"""Pickles of the first release name this module."""

from uno_sim.engine.enums import Event

__all__ = ["Event"]
