"""Getting a family: downloads by accession, searching for homologues, and aligning."""
