"""Settings, steps and stored results: the one way from files to results."""
