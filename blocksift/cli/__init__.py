"""The `blocksift` command."""

from blocksift.cli.commands import main as main
