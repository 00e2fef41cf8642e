"""Ways to turn related sequences into fair training data."""
