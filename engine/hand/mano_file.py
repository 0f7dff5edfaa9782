"""Finding and reading the licence holder's own MANO files."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

import numpy as np

from ..arrays import Array
from ..errors import HandfulError
from ..files import PathLike, reading
from ..runtime.safe_pickle import checked_numbers, load_pickle
from .skeleton import PARENTS, SHAPE_VALUES, SIDES, Side, other_side

KIND = "a MANO model"
SUBFOLDERS = (".", "models", "mano", "mano/models", "mano_v1_2/models")  # as its makers and their tools lay it out
MOST_VERTICES = 20_000  # MANO has 778


@dataclass(frozen=True, eq=False)
class ManoFile:
    """One hand's arrays, as its file has them."""

    name: str
    template: Array  # (V, 3)
    faces: Array  # (F, 3)
    weights: Array  # (V, 16)
    regressor: Array  # (16, V): the joints as means of vertices
    shape_directions: Array  # (V, 3, 10)
    pose_directions: Array  # (V, 3, 135)
    components: Array  # (45, 45), a row each
    mean_pose: Array  # (45,)

    @property
    def side(self) -> Side:
        wrist, middle_knuckle = self.regressor[[0, 4]] @ self.template[:, 0]
        return "right" if middle_knuckle < wrist else "left"

    def vertices(self, betas: Array) -> Array:
        """Return the (V, 3) flat hand with the given shape parameters, in metres."""
        return self.template + self.shape_directions[..., : len(betas)] @ betas


@dataclass(frozen=True)
class ManoLocation:
    """Where one hand's file is."""

    path: Path
    member: str | None = None  # within a zip

    def read(self) -> ManoFile:
        """Return the file's arrays, which are cached for as long as it is unchanged."""
        with reading(self.path, KIND):
            status = self.path.stat()
            return _read(self, status.st_mtime_ns, status.st_size)


def file_name(side: Side) -> str:
    return f"MANO_{side.upper()}.pkl"


def find_mano(given: PathLike) -> dict[Side, ManoLocation]:
    """Return where one hand or both are, given either's file, a folder or a zip."""
    path = Path(given).expanduser().absolute()
    try:
        if path.is_dir():
            places = next(filter(None, (_in_folder(path / name) for name in SUBFOLDERS)), {})
        elif not path.is_file():
            raise HandfulError(f"There is no file or folder at {path}, where MANO should be.")
        else:
            places = _in_zip(path) if path.suffix.lower() == ".zip" else _with_twin(path)
    except OSError as error:
        raise HandfulError(f"Cannot look for MANO in {path}: {error.strerror}.") from error
    if not places:
        raise HandfulError(f"MANO_RIGHT.pkl and MANO_LEFT.pkl, from mano.is.tue.mpg.de, are not in {path}.")
    return places


def _in_folder(folder: Path) -> dict[Side, ManoLocation]:
    files = {path.name.lower(): path for path in sorted(folder.iterdir())} if folder.is_dir() else {}
    return {side: ManoLocation(files[name]) for side in SIDES if (name := file_name(side).lower()) in files}


def _in_zip(path: Path) -> dict[Side, ManoLocation]:
    with reading(path, "MANO's zip"), ZipFile(path) as archive:
        members = {PurePosixPath(member).name.lower(): member for member in archive.namelist()}
    return {side: ManoLocation(path, members[name]) for side in SIDES if (name := file_name(side).lower()) in members}


def _with_twin(path: Path) -> dict[Side, ManoLocation]:
    """Return the location of a file of any name, and of the other hand's if that lies beside it."""
    side = ManoLocation(path).read().side
    twin = _in_folder(path.parent).get(other_side(side))
    return {side: ManoLocation(path)} | ({other_side(side): twin} if twin and twin.path != path else {})


def read_mano(path: PathLike) -> dict[Side, ManoFile]:
    """Return the arrays of each hand that is found at `path`."""
    files = {side: place.read() for side, place in find_mano(path).items()}
    for side, file in files.items():
        if file.side != side:
            raise HandfulError(f"{file_name(side)} holds a {file.side} hand, so it may have been renamed.")
    return files


@lru_cache(maxsize=4)
def _read(place: ManoLocation, modified: int, size: int) -> ManoFile:
    """Return a file's validated arrays. `modified` and `size` serve only as keys of the cache."""
    name, model = PurePosixPath(place.member or place.path.name).name, load_pickle(place.path, KIND, place.member)

    def entry(key: str, *shape: int) -> Array:
        if not isinstance(model, dict) or not isinstance(model.get(key), np.ndarray):
            raise HandfulError(f"{name} has no array {key!r}, so it is not {KIND}.")
        try:
            return checked_numbers(model[key], shape)
        except ValueError as error:
            raise HandfulError(f"{name} is not {KIND}: its {key!r} has the wrong shape, or gaps.") from error

    template, faces = entry("v_template", -1, 3), entry("f", -1, 3).astype(np.int64)
    count = len(template)
    if entry("kintree_table", 2, -1)[0, 1:].tolist() != list(PARENTS[1:]):
        raise HandfulError(f"{name} does not have MANO's 16 joints, so choose MANO_RIGHT.pkl or MANO_LEFT.pkl.")
    if count > MOST_VERTICES or len(faces) > 2 * MOST_VERTICES:
        raise HandfulError(
            f"{name} has more than {MOST_VERTICES:,} vertices or twice as many faces, which is the limit."
        )
    if not count or not np.array_equal(np.unique(faces), np.arange(count)):
        raise HandfulError(f"{name} is not {KIND}: its faces do not match its vertices.")
    shapes = entry("shapedirs", count, 3, -1)[..., :SHAPE_VALUES]
    return ManoFile(
        name,
        template,
        faces,
        entry("weights", count, 16),
        entry("J_regressor", 16, count),
        np.pad(shapes, [(0, 0), (0, 0), (0, SHAPE_VALUES - shapes.shape[2])]),
        entry("posedirs", count, 3, 135),
        entry("hands_components", 45, 45),
        entry("hands_mean", 45),
    )
