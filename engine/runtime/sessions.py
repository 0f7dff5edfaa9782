"""Running networks under onnxruntime."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..arrays import Array


@contextmanager
def without_telemetry() -> Iterator[None]:
    """Turn off onnxruntime's telemetry for a block. Otherwise it stores a device id and reports its use."""
    variable = "ORT_DISABLE_TELEMETRY"
    was_set = variable in os.environ
    os.environ.setdefault(variable, "1")
    try:
        yield
    finally:
        if not was_set:
            os.environ.pop(variable, None)


def _most_threads() -> int:
    """Return the threads for a network. A batch sets the variable for its workers, which have a core each."""
    limit = os.environ.get("HANDFUL_THREADS", "")
    return max(int(limit), 1) if limit.isdecimal() else os.cpu_count() or 1


def open_session(path: Path, threads: int = 1, weights: Mapping[str, Array] | None = None) -> Any:
    """Return an onnxruntime session whose spare threads sleep between runs, to leave the cores to the solver.

    `weights` gives the graph's external tensors by name. The session copies them.
    """
    with without_telemetry():
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(threads, _most_threads())
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.log_severity_level = 4
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in (weights or {}).values()]
        if weights:
            options.add_external_initializers(list(weights), values)
        return onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])
