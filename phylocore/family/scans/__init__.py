"""Tables of mutants: where the mutants are, which column measures them, and which way."""
