"""The habits that `coach` chooses from, and the player that follows them."""
