"""PDB and mmCIF files, as archives, predictors and simulation programs write them."""
