"""`python -m blocksift`."""

from blocksift.cli import main

main()
