from faultbook.cli.main import main

main()
