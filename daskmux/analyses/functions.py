"""How a user's function enters a job.

The job's parameters hold only a reference to it: its name and its fingerprint. The function itself
travels with the tasks, and never into a store.
"""

import inspect
import io
import marshal
import pkgutil
import random
import re
import threading
import traceback
from annotationlib import Format, ForwardRef, get_annotations
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from types import CodeType, FunctionType, LazyImportType, ModuleType
from typing import Any, TypeAliasType

import cloudpickle
import numpy as np

from daskmux.analyses.fingerprints import GLOBAL_GENERATORS, Fingerprint
from daskmux.errors import InputError, JobError, describe
from daskmux.runtime.plan import Spec

_REFERENCE = re.compile(r"(.*)#[0-9a-f]{24}", re.DOTALL)
_CACHED_FUNCTION = type(cache(len))
_registering = threading.Lock()


class FunctionError(JobError):
    """A user's function raised. The message holds its traceback, so that a store can keep it."""


@dataclass(frozen=True)
class UserFunction:
    """A copy of a user's function, with the values that it had captured when the job was made."""

    reference: str
    """Stands for it in a job's parameters, as "name#fingerprint"."""
    pickled: bytes = field(repr=False, compare=False)

    @classmethod
    def of(cls, function: Callable[..., Any], role: str) -> UserFunction:
        """Copy a function. `role` names it in errors, such as "attack"."""
        _require_callable(function, role)
        name = _name_of(function)
        try:
            fingerprint = Fingerprint()
            digest = fingerprint.of(function).hex()
            return cls(f"{name}#{digest}", _pickle(function, fingerprint.user_modules))
        except _CapturedGenerator:
            raise InputError(
                f"The function {name} uses a random generator from outside itself. Each worker "
                "would get a copy, and repeat the others' numbers. Draw from its argument rng."
            ) from None
        except Exception as error:
            raise InputError(
                f"The function {name} cannot be sent to a worker ({describe(error)}). It uses a "
                "value that cannot be copied, such as an open file, a lock or a Dask client. "
                "Make that value inside the function."
            ) from error

    @property
    def name(self) -> str:
        return function_name(self.reference)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return self._function(*args, **kwargs)
        except (Exception, SystemExit) as error:
            own_frames = error.__traceback__.tb_next if error.__traceback__ else None
            lines = traceback.format_exception(type(error), error, own_frames)
            raise FunctionError(
                f"Your function {self.name} raised {describe(error)}\n{''.join(lines).rstrip()}"
            ) from error

    @cached_property
    def _function(self) -> Callable[..., Any]:
        # Loaded on first use, so that a scheduler needs none of the user's libraries.
        function: Callable[..., Any] = cloudpickle.loads(self.pickled)
        return function

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.reference, self.pickled)


def with_functions(spec: Spec, functions: Iterable[UserFunction]) -> Spec:
    """The job, with the functions that its parameters refer to."""
    return replace(spec, functions={function.reference: function for function in functions})


def is_reference(value: Any) -> bool:
    """Whether the value of a parameter stands for a user's function."""
    return isinstance(value, str) and _REFERENCE.fullmatch(value) is not None


def function_name(reference: str) -> str:
    return reference.rpartition("#")[0]


def function_of(spec: Spec, reference: str) -> UserFunction:
    """The function behind a reference. A job that was read from a store has none."""
    if reference not in spec.functions:
        raise no_code_error(
            reference, f"dm.{spec.analysis}(...), with the same arguments and store"
        )
    function: UserFunction = spec.functions[reference]
    return function


def no_code_error(reference: str, call: str) -> InputError:
    name = function_name(reference)
    return InputError(
        f"This job runs your function {name}, and a store keeps no code. To resume it, define "
        f"{name} as it was and repeat the call in Python: {call}"
    )


def keywords_of(function: Callable[..., Any], role: str, given: Iterable[str] = ()) -> list[str]:
    """The names of a function's arguments after the first. It must take the `given` ones."""
    _require_callable(function, role)
    try:
        signature = inspect.signature(function, annotation_format=Format.STRING)
        signature.bind_partial(None, **dict.fromkeys(given))
    except (TypeError, ValueError) as error:
        raise InputError(f"{_name_of(function)} cannot be called as {role}: {error}.") from None
    _, *later = signature.parameters.values()
    return [one.name for one in later if one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY)]


@contextmanager
def naming_point(point: str) -> Iterator[None]:
    """Say in an error where in a job it happened, such as "k=4, run 17"."""
    try:
        yield
    except (InputError, JobError) as error:
        raise type(error)(f"At {point}: {error}") from error.__cause__


def _require_callable(function: Any, role: str) -> None:
    if not callable(function):
        raise InputError(f"{role} must be a function; got {type(function).__name__}.")


def _name_of(function: Any) -> str:
    while not hasattr(function, "__name__") and hasattr(function, "func"):  # functools.partial
        function = function.func
    return str(getattr(function, "__name__", type(function).__name__))


def _pickle(function: Any, user_modules: Iterable[ModuleType]) -> bytes:
    """Pickle the user's own code by value, since a worker may not have their files."""
    with _registering:
        registered = cloudpickle.list_registry_pickle_by_value()
        added = [module for module in user_modules if module.__name__ not in registered]
        for module in added:
            cloudpickle.register_pickle_by_value(module)
        try:
            _Pickler(file := io.BytesIO()).dump(function)
            return file.getvalue()
        finally:
            for module in added:
                cloudpickle.unregister_pickle_by_value(module)


class _CapturedGenerator(Exception):
    pass


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, CodeType):  # cloudpickle drops the file's name, which tracebacks need
            return marshal.loads, (marshal.dumps(obj),)
        if isinstance(obj, _CACHED_FUNCTION):  # pickle would only name it
            return _cached, (obj.__wrapped__, obj.cache_parameters())
        if name := GLOBAL_GENERATORS.get(id(obj)):
            return pkgutil.resolve_name, (name,)
        if isinstance(obj, np.random.Generator | np.random.RandomState | random.Random):
            raise _CapturedGenerator
        if isinstance(obj, LazyImportType):  # in a module of the user's that travels whole
            return _itself, (obj.resolve(),)
        if isinstance(obj, ForwardRef):  # It holds all the globals of its module.
            return ForwardRef, (obj.__forward_arg__,)
        # Pickle would look these two up by name, in a module that a worker does not have.
        if isinstance(obj, sentinel) and _is_own(obj):
            return sentinel, (obj.__name__,)
        if isinstance(obj, TypeAliasType) and _is_own(obj):
            return ForwardRef, (obj.__name__,)
        try:
            return super().reducer_override(obj)
        except NameError:  # cloudpickle evaluates annotations, which may name what is not imported
            return super().reducer_override(_annotated_with_text(obj))


def _is_own(value: Any) -> bool:
    return value.__module__ in {"__main__", *cloudpickle.list_registry_pickle_by_value()}


def _annotated_with_text(function: FunctionType) -> FunctionType:
    twin = FunctionType(
        function.__code__,
        function.__globals__,
        function.__name__,
        function.__defaults__,
        function.__closure__,
        function.__kwdefaults__,
    )
    vars(twin).update(vars(function))
    twin.__annotations__ = get_annotations(function, format=Format.STRING)
    return twin


def _itself(value: Any) -> Any:
    return value


def _cached(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    return lru_cache(**options)(function)
