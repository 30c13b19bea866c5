"""The only code that knows the rules."""
