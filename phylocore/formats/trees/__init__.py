"""Readers and writers of phylogenetic trees."""
