"""The command line. `main` lists the commands; each other file holds those of one concept."""
