"""Direct coupling analysis that takes a family's phylogeny into account."""
