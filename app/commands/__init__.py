"""The subcommands and their shared flags. Each subcommand's module defines one `click.Command`."""
