"""The errors that daskmux raises on purpose, and the checks of parameters that raise them."""

import math
import re
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any


class InputError(ValueError):
    """A file, network, parameter or store that daskmux cannot use. The message says why.

    It is a `ValueError`. The command line exits with 2.

    Examples
    --------
    >>> import daskmux as dm
    >>> dm.open("nowhere.zarr")
    Traceback (most recent call last):
    daskmux.errors.InputError: There is no daskmux store at ...nowhere.zarr.
    """


class JobError(RuntimeError):
    """A job that failed, was cancelled or is unfinished, or whose store is damaged.

    It is a `RuntimeError`. The command line exits with 1. What the job has done stays in its store.

    Examples
    --------
    >>> import daskmux as dm
    >>> import os
    >>> _ = dm.entropy(dm.planted_multiplex(), store="damaged.zarr")
    >>> os.remove("damaged.zarr/entropy/c/0")
    >>> dm.open("damaged.zarr")
    Traceback (most recent call last):
    daskmux.errors.JobError: In the store ..., entropy/c/0 is missing or corrupt. Resume the job ...
    """


def unwrapped(value: Any) -> Any:
    """A scalar of NumPy or xarray, such as a result's `n_groups`, as the value that it holds."""
    return value.item() if getattr(value, "shape", None) == () else value


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    """Return `value` if it is among `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}; got {value!r}.")
    return str(value)


def true_or_false(name: str, value: object) -> bool:
    """Return `value` as a plain bool, if it is one. Text such as "no" would count as true."""
    if value not in (True, False):
        raise InputError(f"{name} must be True or False; got {value!r}.")
    return bool(value)


def whole_number(name: str, value: object, least: int = 0, most: float = math.inf) -> int:
    """Return `value` as a plain int, if it is a whole number from `least` to `most`."""
    value = unwrapped(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(f"{name} must be a whole number; got {value!r}.")
    _check_range(name, int(value), least, most)
    return int(value)


def real_number(
    name: str, value: object, least: float = -math.inf, most: float = math.inf
) -> float:
    """Return `value` as a plain float, if it is a finite number from `least` to `most`."""
    value = unwrapped(value)
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number; got {value!r}.")
    _check_range(name, float(value), least, most)
    return float(value)


def _check_range(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        span = f"at least {least:,}" if most == math.inf else f"from {least:,} to {most:,}"
        raise InputError(f"{name} must be {span}; got {value:,}.")


def printable(text: str) -> str:
    """Spell out control characters, so that a label cannot move the cursor or forge a line."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def without_secrets(text: str) -> str:
    """Take the user, password, query and fragment out of every URL in a message."""
    # A password may hold slashes, as Amazon's keys do. In a web address, a port is no password.
    web_with_port = r"(?:(?<=http://)|(?<=https://))[^/@\s]*:\d{1,5}[/?#]"
    login = r"[^/?#\s:]*:(?!:)[^\s@]*@(?:[^?#\s]*@)?|[^/?#\s]*@"
    without_login = re.sub(rf"(?<=://)(?!{web_with_port})(?:{login})", "", text)
    return re.sub(r"(://[^\s?#]*)[?#]\S*", r"\1", without_login)


def describe(error: BaseException) -> str:
    """An error's kind and message, fit to show and to store."""
    if isinstance(error, InputError | JobError):
        return str(error)
    return without_secrets(f"{type(error).__name__}: {error}")
