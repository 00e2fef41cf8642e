"""Whole jobs: run, batch, the report and background work."""
