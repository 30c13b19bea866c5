"""From played games to exact sums, and from those to a run's tables.

Games go through these modules in order:

    ratios          writes each figure of `metrics` as one count divided by another
    sums            adds those up by block, and keeps the totals and products that a folder stores
    estimates       turns sums into a figure or a difference, with its standard error
    tables          lays the estimates out, with `effects` and `precision`

The formulas of the intervals are in `stats/intervals.py`. A tournament adds `matchups` to the sums,
and a grid adds `factorial`. `measure` answers later questions from the game rows.
"""
