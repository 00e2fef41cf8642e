"""Formats of trees."""
