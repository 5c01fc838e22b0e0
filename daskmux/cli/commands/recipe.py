"""`daskmux recipe`: how to make a stored result again."""

import click

lazy from daskmux.cli.recipe import recipe as recipe_of


@click.command()
@click.argument("store")
def recipe(store: str) -> None:
    """Print the Python lines and the command that make a result again."""
    click.echo(recipe_of(store))
