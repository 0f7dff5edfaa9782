"""Pickles and archives of arrays and plain data, read so that no file can run code or exhaust the machine.

Unpickling only records which constructors the file asks for, and with what. The values are built from those records
afterwards. Not even numpy's own constructors are handed to the file: they take raw bytes as pointers to objects.
"""

from __future__ import annotations

import io
import pickle
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np

from ..arrays import Array
from ..errors import HandfulError
from ..files import reading

PLAIN_KINDS = "biufSUO"  # numbers, text and objects; no records
LARGEST_PICKLE, LARGEST_ARCHIVE = 64 * 2**20, 512 * 2**20  # bytes, unpacked; a MANO model has 4 million
LARGEST_RECORDING = 4096 * 2**20  # of an archive in a data set, which may label each vertex in each frame
GROWTH = 4  # how many times its own size a pickle's values may take
MOST_STEPS = 500_000  # of a pickle's instructions, and of the values that it holds; an array is a few dozen
LARGEST_NUMBER = 1e15  # beyond any length or angle, and safe to square in single precision
MOST_NESTED = 200  # tuples within one tuple: Python hashes them with no limit on depth or on repeats


class _Record:
    """Stands in for an object while the file is read."""

    build: Callable[[_Record, _Plain], Any]
    arguments: tuple[Any, ...]
    state: Any = None
    value: Any

    def __new__(cls, *arguments: Any) -> _Record:
        record = super().__new__(cls)
        record.arguments = arguments
        return record

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _Plain:
    """Replaces every record by what it stands for. A small file can name one thing often, so work is counted."""

    def __init__(self, file_size: int) -> None:
        self.steps, self.room = MOST_STEPS, LARGEST_PICKLE + GROWTH * file_size

    def __call__(self, value: Any) -> Any:
        self.steps -= 1
        if self.steps < 0:
            raise ValueError("too many values")
        if isinstance(value, _Record):
            if not hasattr(value, "value"):
                value.value = type(value).build(value, self)
            self.reserve(getattr(value.value, "nbytes", 0))
            return value.value
        if isinstance(value, str | bytes):
            self.reserve(len(value))
        if isinstance(value, dict):
            return {self(key): self(item) for key, item in value.items()}
        if isinstance(value, list | tuple | set | frozenset):
            return type(value)(map(self, value))
        if isinstance(value, type):
            raise ValueError("a class is not data")
        return value

    def reserve(self, size: int) -> None:
        """Count `size` bytes that are about to be allocated, and raise if they pass the limit."""
        self.room -= max(size, 0)
        if self.room < 0:
            raise ValueError("too large")

    def raw_bytes(self, raw: Any) -> bytes:
        """Return a value as bytes, which Python 2 wrote as text."""
        raw = self(raw)
        return raw.encode("latin1") if isinstance(raw, str) else raw


def _dtype(record: _Record, plain: _Plain) -> np.dtype[Any]:
    code, order = record.arguments[0], record.state[1]
    if not (isinstance(code, str) and code[0] in PLAIN_KINDS and code[1:].isdigit()):
        raise ValueError("these arrays are not plain data")
    return np.dtype(code).newbyteorder(order)


def _array(record: _Record, plain: _Plain) -> Array:
    shape, dtype, fortran, contents = record.state[-4:]
    if (dtype := plain(dtype)).hasobject:
        plain.reserve(64 * len(contents))
        return np.fromiter(plain(contents), object).reshape(shape)
    return np.frombuffer(plain.raw_bytes(contents), dtype).reshape(shape, order="F" if fortran else "C")


def _buffered_array(record: _Record, plain: _Plain) -> Array:
    contents, dtype, shape, order = plain(record.arguments)
    return np.frombuffer(contents, dtype).reshape(shape, order=order)


def _scalar(record: _Record, plain: _Plain) -> Any:
    dtype, contents = plain(record.arguments)
    return np.frombuffer(plain.raw_bytes(contents), dtype)[0].item() if dtype.itemsize else ""


def _sparse(record: _Record, plain: _Plain) -> Array:
    """Return a sparse matrix as an array. It is filled here, since scipy trusts the indices that it is given."""
    state = plain(record.state)
    rows, columns = map(int, state.get("_shape") or state["shape"])
    values, counts = state["data"], np.diff(state["indptr"])
    plain.reserve(8 * (rows * columns + columns + 3 * values.size))
    if counts.shape != (columns,) or counts.sum() != values.size or counts.max(initial=0) > values.size:
        raise ValueError("the columns do not add up")
    matrix = np.zeros((rows, columns))
    np.add.at(matrix, (state["indices"], np.repeat(np.arange(columns), counts)), values)
    return matrix


def _selection(record: _Record, plain: _Plain) -> Array:
    whole, places = plain(record.state["a"]), plain(record.state["idxs"])
    plain.reserve(whole.nbytes + whole.itemsize * places.size)
    chosen = whole.ravel()[places]
    return chosen.reshape(plain(record.state.get("preferred_shape")) or chosen.shape)


def _set(record: _Record, plain: _Plain) -> set[Any]:
    [members] = plain(record.arguments) or [[]]
    plain.reserve(64 * len(members))
    return set(members)


def _named_only(record: _Record, plain: _Plain) -> None:
    raise ValueError("this class may be named, but not called")


_BUILDERS: dict[str, Callable[[_Record, _Plain], Any]] = {
    "numpy.dtype": _dtype,
    "numpy.ndarray": _named_only,
    **{f"numpy.{core}.multiarray._reconstruct": _array for core in ("core", "_core")},
    **{f"numpy.{core}.multiarray.scalar": _scalar for core in ("core", "_core")},
    **{f"numpy.{core}.numeric._frombuffer": _buffered_array for core in ("core", "_core")},
    **{f"scipy.sparse.{module}.csc_matrix": _sparse for module in ("csc", "_csc")},
    "chumpy.ch.Ch": lambda record, plain: plain(record.state["x"]),
    "chumpy.reordering.Select": _selection,
    "_codecs.encode": lambda record, plain: plain.raw_bytes(record.arguments[0]),
    "copy_reg._reconstructor": lambda record, plain: record.arguments[0].build(record, plain),
    "__builtin__.bytes": lambda record, plain: b"",  # how protocol 2 writes empty bytes
    "__builtin__.object": _named_only,
    **{f"{module}.set": _set for module in ("__builtin__", "builtins")},
}


class _Recorder(pickle._Unpickler):
    """Python's own unpickler, since the compiled one allocates whatever a damaged number tells it to."""

    stack: list[Any]
    read: Callable[[int], bytes]

    def __init__(self, contents: bytes, name: str) -> None:
        super().__init__(io.BytesIO(contents), encoding="latin1")
        self.name, self.steps = name, 0
        self.nested: dict[int, tuple[int, tuple[Any, ...]]] = {}  # by id; the tuple is kept so that its id is too
        self.classes = {key: type(key, (_Record,), {"build": build}) for key, build in _BUILDERS.items()}
        actions = pickle._Unpickler.dispatch | {pickle.BYTEARRAY8[0]: _Recorder._load_bytearray}
        for code in (pickle.EXT1, pickle.EXT2, pickle.EXT4):  # these can name a class without `find_class`
            del actions[code[0]]
        self.dispatch = {code: partial(_Recorder._step, action=action) for code, action in actions.items()}  # type: ignore[misc]

    def find_class(self, module: str, name: str) -> type[_Record]:
        if (wanted := f"{module}.{name}") not in _BUILDERS:
            raise HandfulError(
                f"{self.name} asks for {wanted[:80]!r}, and only arrays and plain data are safe to load."
            )
        return self.classes[wanted]

    def _step(self, action: Callable[[Any], None]) -> None:
        action(self)
        top = self.stack[-1] if self.stack else None
        self.steps += 1 + (len(top.arguments) if isinstance(top, _Record) else 0)
        if self.steps > MOST_STEPS:
            raise HandfulError(f"{self.name} holds more than {MOST_STEPS:,} separate values, which is too many.")
        if isinstance(top, tuple) and id(top) not in self.nested:
            count = 1 + sum(self.nested[id(item)][0] for item in top if isinstance(item, tuple))
            if count > MOST_NESTED:
                raise ValueError("too many tuples within a tuple")
            self.nested[id(top)] = count, top

    def _load_bytearray(self) -> None:
        self.stack.append(self.read(int.from_bytes(self.read(8), "little")))


def _check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise HandfulError(f"{name} holds more than {limit >> 20} MB, which is the limit.")


def _check_members(name: str, members: list[ZipInfo], limit: int) -> None:
    """Raise if a zip's members are too large, or are packed by a method that zipfile unpacks all at once."""
    _check_size(name, sum(member.file_size for member in members), limit)
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise HandfulError(f"{name} is not compressed in the usual way, so unpack it or save it again.")


def _unpickled(contents: bytes, name: str) -> Any:
    return _Plain(len(contents))(_Recorder(contents, name).load())


def load_pickle(path: Path, kind: str, member: str | None = None) -> Any:
    """Read a pickle, or the `member` of a zip that is one. `kind` is as for `reading`.

    Chumpy's objects and sparse matrices become arrays, which may be read-only.
    """
    with reading(path, kind):
        if member is None:
            _check_size(path.name, path.stat().st_size, LARGEST_PICKLE)
            return _unpickled(path.read_bytes(), path.name)
        with ZipFile(path) as archive, archive.open(member) as file:
            _check_members(path.name, [archive.getinfo(member)], LARGEST_PICKLE)
            return _unpickled(file.read(LARGEST_PICKLE), path.name)


@contextmanager
def open_arrays(path: Path, kind: str) -> Iterator[Mapping[str, Array]]:
    """Open an .npz with no pickles in it. Whatever goes wrong in the block is put down to the file."""
    with reading(path, kind), path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        _check_members(path.name, arrays.zip.infolist(), LARGEST_ARCHIVE)
        yield arrays


def checked_numbers(values: Any, shape: tuple[int, ...]) -> Array:
    """Return finite floats of a shape in which -1 is any length, or raise an error for `reading` to word."""
    array = np.asarray(values)
    fits = array.ndim == len(shape) and all(wanted in (-1, found) for wanted, found in zip(shape, array.shape))
    if not fits or array.dtype.kind not in "biuf" or not (np.abs(array) < LARGEST_NUMBER).all():
        raise ValueError(f"expected finite numbers of shape {shape}, found shape {array.shape}")
    return np.asarray(array, float)


def load_archive(path: Path, names: Collection[str], kind: str) -> dict[str, Any]:
    """Return some entries of an .npz, which may be pickled. An array with no axes becomes the value that it holds."""
    with reading(path, kind), ZipFile(path) as archive:
        for name in names:
            if f"{name}.npy" not in archive.namelist():
                raise HandfulError(f"{path.name} has no entry {name!r}, so it is not {kind}.")
        _check_members(path.name, [archive.getinfo(f"{name}.npy") for name in names], LARGEST_RECORDING)
        entries = {}
        for name in names:
            with archive.open(f"{name}.npy") as file:
                array = _entry(file, path.name)
            entries[name] = array if array.ndim else array.item()
        return entries


def _entry(file: IO[bytes], name: str) -> Array:
    first_version = np.lib.format.read_magic(file) == (1, 0)
    read_header = np.lib.format.read_array_header_1_0 if first_version else np.lib.format.read_array_header_2_0
    if read_header(file)[2].hasobject:
        return _unpickled(file.read(LARGEST_RECORDING), name)
    file.seek(0)
    return np.lib.format.read_array(file, allow_pickle=False)
