"""The charts of a report. Only this package imports Matplotlib."""
