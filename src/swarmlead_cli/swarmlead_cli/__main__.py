"""`python -m swarmlead_cli`."""

from swarmlead_cli.main import main

main()
