"""One module for each subcommand. They import the library late, so that `--help` is quick."""
