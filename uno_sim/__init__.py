"""UNO simulation and strategy research."""

__version__ = "0.1.0"
