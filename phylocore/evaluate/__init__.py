"""Measures of a result against a structure, a truth or a null."""
