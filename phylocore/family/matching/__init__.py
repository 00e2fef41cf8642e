"""The files that come with an alignment, each matched to its rows or columns."""
