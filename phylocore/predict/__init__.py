"""The prediction: everything that helps to find contacts and harmful mutants, combined."""
