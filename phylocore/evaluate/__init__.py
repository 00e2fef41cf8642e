"""Measures of a result against a structure, a known true model or families with no couplings."""
