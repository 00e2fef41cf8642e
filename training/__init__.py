"""Scripts that train the weights in phylocore/predict. They are not part of the package."""
