"""Bytes to records and back. No module here knows of any other file of the family."""
