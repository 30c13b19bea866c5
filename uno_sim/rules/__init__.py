"""What can be set and what is measured: each rule option, trait and figure is declared once."""
