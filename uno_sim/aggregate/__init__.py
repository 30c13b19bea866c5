"""From played games to exact sums, and from those to a run's tables."""
