"""The entry point of `python -m phylocore`."""

from phylocore.cli import main

main()
