"""Simulated families, whose true model and tree are known."""
