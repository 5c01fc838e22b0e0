"""`daskmux.recipe`: the call and the command that make a result again."""

import os
from dataclasses import dataclass

from daskmux.analyses.calls import Made
from daskmux.analyses.results import ResultOrStore, analysis_of, as_result, stored_spec
from daskmux.analyses.script import script
from daskmux.cli.shell_line import shell_line
from daskmux.errors import without_secrets
from daskmux.network.history import history_of


@dataclass(frozen=True)
class Recipe:
    """How to make a result again. Printing it shows both ways."""

    python: str
    shell: str | None

    def __repr__(self) -> str:
        return f"{self.python}\n\n# Or in a shell:\n# {self.shell}" if self.shell else self.python


def recipe(result: ResultOrStore) -> Recipe:
    """Give the Python lines, and the shell command if there is one, that make a result again.

    They read the network from its source and repeat each step of its history. Where the history
    cannot do that, they take the network from the store, or say which variable to define first.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        The result of any analysis, or its store.

    Returns
    -------
    Recipe
        - ``python``: a script that leaves the result in the variable `result`.
        - ``shell``: the command, or None if the command line cannot say the same.

    Examples
    --------
    >>> import daskmux as dm
    >>> net = dm.planted_multiplex().threshold(weight=1)
    >>> print(dm.recipe(dm.entropy(net)).python)
    import daskmux as dm
    ...
    net = net.threshold(weight=1.0)
    result = dm.entropy(net, weighted=True, method='exact')
    """
    dataset = as_result(result)
    analysis, history = analysis_of(dataset), history_of(dataset)
    made = Made(analysis.name, analysis.call(dataset))
    spec, store = stored_spec(result), None
    if spec and "offsets" in spec.inputs and isinstance(result, str | os.PathLike):
        store = without_secrets(os.fspath(result))
    return Recipe(script(made, history, store), shell_line(made, history))
