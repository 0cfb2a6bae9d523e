"""The `fdiv` command."""

from fdiv_core.cli.commands import main
