"""What is counted of a table while it streams by, in bounded memory. A tally decides no type."""
