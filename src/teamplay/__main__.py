from teamplay.cli import main

main()
