"""The release's number, which packaging reads from here."""

VERSION = "0.2.0"
