"""Functions that turn results into Plotly figures.

An argument `name` is usually a correction or the prediction, and chooses the colour. Columns are
counted from 0 among those that the filters kept.
"""
