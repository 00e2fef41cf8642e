"""Families with a known truth."""
