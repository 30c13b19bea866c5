"""From played games to sums, intervals and tables, and the folder that keeps them."""
