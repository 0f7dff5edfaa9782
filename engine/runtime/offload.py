"""Marks the engine's entry points that run networks, so that Blender can send them to its worker process.

onnxruntime needs a newer C++ runtime than the one that blender.exe 4.2 to 5.0 loads, so Blender must never import it.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, Protocol, TypeVar

from .threads import single_threaded_blas

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


class Executor(Protocol):
    def is_needed(self) -> bool:
        """Return whether this process must leave networks to another."""

    def call(self, function: Callable[..., Result], arguments: dict[str, Any], /) -> Result:
        """Return `function(**arguments)`, computed in another process."""


executor: Executor | None = None  # the add-on sets it


def runs_networks(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Decorate a module-level function. Its result and all its arguments but `progress` must be picklable.

    Wherever it runs, BLAS has one thread, so that a seed gives the same result on any number of cores.
    """

    @wraps(function)
    def dispatch(*positional: Parameters.args, **named: Parameters.kwargs) -> Result:
        if executor is None or not executor.is_needed():
            with single_threaded_blas():
                return function(*positional, **named)
        return executor.call(dispatch, inspect.signature(function).bind(*positional, **named).arguments)

    return dispatch
