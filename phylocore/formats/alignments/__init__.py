"""Formats of aligned and unaligned sequences."""
