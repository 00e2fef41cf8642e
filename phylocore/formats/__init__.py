"""Readers and writers of file formats.

Each reader looks at one file. Matching a family's files to one another is the job of
`phylocore.family`.
"""
