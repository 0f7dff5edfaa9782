"""Pickles of arrays and plain data, read so that no file can run code.

Unpickling only records which constructors the file asks for, and with what. The values are built from those records
afterwards. Not even numpy's own constructors are handed to the file: they take raw bytes as pointers to objects.
"""

from __future__ import annotations

import pickle
from collections.abc import Callable, Collection
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
from scipy.sparse import csc_matrix

from .arrays import Array
from .errors import HandfulError
from .files import reading

PLAIN_KINDS = "biufSUO"  # numbers, text and objects; no records


class _Record:
    """Stands in for an object while the file is read."""

    build: Callable[[_Record], Any]
    arguments: tuple[Any, ...]
    state: Any = None
    value: Any

    def __new__(cls, *arguments: Any) -> _Record:
        record = super().__new__(cls)
        record.arguments = arguments
        return record

    def __setstate__(self, state: Any) -> None:
        self.state = state


def _plain(value: Any) -> Any:
    """With every record replaced by what it stands for."""
    if isinstance(value, _Record):
        if not hasattr(value, "value"):
            value.value = type(value).build(value)
        return value.value
    if isinstance(value, dict):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return type(value)(map(_plain, value))
    if isinstance(value, type):
        raise ValueError("a class is not data")
    return value


def _bytes(raw: Any) -> bytes:
    """Python 2 wrote bytes as text."""
    raw = _plain(raw)
    return raw.encode("latin1") if isinstance(raw, str) else raw


def _dtype(record: _Record) -> np.dtype[Any]:
    dtype = np.dtype(str(record.arguments[0])).newbyteorder(record.state[1])
    if dtype.kind not in PLAIN_KINDS:
        raise ValueError(f"arrays of {dtype} are not plain data")
    return dtype


def _array(record: _Record) -> Array:
    shape, dtype, fortran, contents = record.state[-4:]
    if (dtype := _plain(dtype)).hasobject:
        return np.fromiter(_plain(contents), object).reshape(shape)
    return np.frombuffer(_bytes(contents), dtype).reshape(shape, order="F" if fortran else "C")


def _buffered_array(record: _Record) -> Array:
    contents, dtype, shape, order = _plain(record.arguments)
    return np.frombuffer(contents, dtype).reshape(shape, order=order)


def _scalar(record: _Record) -> Any:
    dtype, contents = _plain(record.arguments)
    return np.frombuffer(_bytes(contents), dtype)[0].item() if dtype.itemsize else ""


def _sparse(record: _Record) -> Array:
    state = _plain(record.state)
    shape = state.get("_shape") or state["shape"]
    matrix = csc_matrix((state["data"], state["indices"], state["indptr"]), shape, copy=True)
    matrix.check_format()  # scipy trusts the indices unless it is asked
    return matrix.toarray()


def _selection(record: _Record) -> Array:
    chosen = _plain(record.state["a"]).ravel()[_plain(record.state["idxs"])]
    return chosen.reshape(_plain(record.state.get("preferred_shape")) or chosen.shape)


def _named_only(record: _Record) -> None:
    raise ValueError("this class may be named, but not called")


_BUILDERS: dict[str, Callable[[_Record], Any]] = {
    "numpy.dtype": _dtype,
    "numpy.ndarray": _named_only,
    **{f"numpy.{core}.multiarray._reconstruct": _array for core in ("core", "_core")},
    **{f"numpy.{core}.multiarray.scalar": _scalar for core in ("core", "_core")},
    **{f"numpy.{core}.numeric._frombuffer": _buffered_array for core in ("core", "_core")},
    **{f"scipy.sparse.{module}.csc_matrix": _sparse for module in ("csc", "_csc")},
    "chumpy.ch.Ch": lambda record: _plain(record.state["x"]),
    "chumpy.reordering.Select": _selection,
    "_codecs.encode": lambda record: _bytes(record.arguments[0]),
    "copy_reg._reconstructor": lambda record: record.arguments[0].build(record),
    "__builtin__.bytes": lambda record: b"",  # how protocol 2 writes empty bytes
    "__builtin__.object": _named_only,
    **{f"{module}.set": lambda record: set(*_plain(record.arguments)) for module in ("__builtin__", "builtins")},
}


class _Recorder(pickle.Unpickler):
    def __init__(self, file: IO[bytes], name: str) -> None:
        super().__init__(file, encoding="latin1")
        self.name = name

    def find_class(self, module: str, name: str) -> type[_Record]:
        if (wanted := f"{module}.{name}") not in _BUILDERS:
            raise HandfulError(f"{self.name} asks for {wanted!r}, and only arrays and plain data are safe to load.")
        return type(name, (_Record,), {"build": _BUILDERS[wanted]})


def load_pickle(path: Path, kind: str) -> Any:
    """Chumpy's objects and sparse matrices become arrays, which may be read-only. `kind` is as for `reading`."""
    with reading(path, kind), path.open("rb") as file:
        return _plain(_Recorder(file, path.name).load())


def load_archive(path: Path, names: Collection[str], kind: str) -> dict[str, Any]:
    """Some entries of an .npz, which may be pickled. An array with no axes becomes the value that it holds."""
    with reading(path, kind), ZipFile(path) as archive:
        entries = {}
        for name in names:
            if f"{name}.npy" not in archive.namelist():
                raise HandfulError(f"{path.name} has no entry {name!r}, so it is not {kind}.")
            with archive.open(f"{name}.npy") as file:
                array = _entry(file, path.name)
            entries[name] = array if array.ndim else array.item()
        return entries


def _entry(file: IO[bytes], name: str) -> Array:
    first_version = np.lib.format.read_magic(file) == (1, 0)
    read_header = np.lib.format.read_array_header_1_0 if first_version else np.lib.format.read_array_header_2_0
    if read_header(file)[2].hasobject:
        return _plain(_Recorder(file, name).load())
    file.seek(0)
    return np.lib.format.read_array(file, allow_pickle=False)
