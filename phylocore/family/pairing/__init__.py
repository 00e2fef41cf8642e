"""Joining the alignments of two interacting proteins."""
