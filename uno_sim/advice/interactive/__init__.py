"""`play`: a person at the table, who types their moves."""
