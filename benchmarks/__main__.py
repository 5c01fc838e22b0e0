"""Runs benchmark cases, and prints each time beside its baseline's from the same run."""

import os
import pkgutil
from fnmatch import fnmatch
from importlib import import_module
from pathlib import Path

import click

# An inherited choice of BLAS kernel would slow the baselines, and must go before NumPy loads.
for _variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(_variable, None)


@click.command()
@click.argument("names", nargs=-1)
@click.option("--list", "only_list", is_flag=True, help="List the cases, and run none.")
def main(names: tuple[str, ...], only_list: bool) -> None:
    """Run the cases NAMES (patterns are fine), or all but the long ones, and rank their ratios."""
    from benchmarks.harness import CASES, LONG_CASES, Skip

    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if module.name != "__main__":
            import_module(f"benchmarks.{module.name}")
    chosen = [name for name in CASES if any(fnmatch(name, pattern) for pattern in names)]
    if names and not chosen:
        raise click.UsageError("No case has such a name; --list shows them.")
    if only_list:
        for name in chosen or CASES:
            click.echo(f"{name}{' (long)' * (name in LONG_CASES)}: {CASES[name].__doc__ or ''}")
        return

    ratios = []
    click.echo("| case | input | daskmux, s | baseline | baseline, s | ratio | note |")
    click.echo("| --- " * 7 + "|")
    for name in chosen or [name for name in CASES if name not in LONG_CASES]:
        try:
            for row in CASES[name]():
                theirs = ratio = ""
                if row.baseline_seconds is not None:
                    ratios.append((row.baseline_seconds / row.seconds, f"{name}, {row.what}"))
                    theirs, ratio = f"{row.baseline_seconds:.4g}", f"{ratios[-1][0]:.4g}"
                cells = name, row.what, f"{row.seconds:.4g}", row.baseline, theirs, ratio, row.note
                click.echo(f"| {' | '.join(cells)} |")
        except Skip as reason:
            click.echo(f"| {name} | | | | | | skipped: {reason} |")
    if len(ratios) > 5:
        click.echo("\nLowest ratios:")
        for lowest, what in sorted(ratios)[:5]:
            click.echo(f"{lowest:8.3g}  {what}")


if __name__ == "__main__":
    main()
