"""The tables of a report, as text for a terminal or a page."""
