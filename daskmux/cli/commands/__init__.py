"""Every `click.command` in these modules is a command. They import nothing heavy."""
