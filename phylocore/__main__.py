from phylocore.cli import main

main()
