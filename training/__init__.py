"""Makes the weights that ship in phylocore/predict. It is not part of the package."""
