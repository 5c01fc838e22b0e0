"""The part of a docstring that every analysis shares."""

import inspect
from collections.abc import Callable
from typing import Any

_RUN_OPTIONS = """\
store : str or path, optional
    A path or fsspec URL. The result goes there, and the same call resumes from there.
client : distributed.Client, optional
    The default is the current client or, with none, this process.
progress : bool, optional
    Whether to show progress. The default is to do so in a terminal or a notebook.
overwrite : bool, default False
    Whether to replace another job's result in `store`. Nothing else is ever replaced."""


def with_run_options[Function: Callable[..., Any]](function: Function) -> Function:
    """Describe the keywords of a run where the docstring says `{run_options}`."""
    function.__doc__ = (inspect.getdoc(function) or "").replace("{run_options}", _RUN_OPTIONS)
    return function
