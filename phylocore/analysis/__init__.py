"""The path from files to results that every front end shares: settings, steps and the store."""
