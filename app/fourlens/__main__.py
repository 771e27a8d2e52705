from fourlens.cli import main

main()
