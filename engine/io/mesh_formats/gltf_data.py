"""A glTF file's document and its accessors, which trimesh decodes."""

from __future__ import annotations

import io
import json
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from trimesh.exchange.gltf import load_gltf
from trimesh.resolvers import FilePathResolver

from ...arrays import Array
from ...errors import HandfulError

Json = dict[str, Any]

GLB_HEADER, CHUNK_HEADER = 12, 8  # bytes
DRACO = "KHR_draco_mesh_compression"
PLACEHOLDER = {"count": 3, "type": "VEC3", "componentType": 5126}  # an accessor of one triangle's worth of zeros


def read_document(path: Path) -> tuple[Json, list[Array]]:
    """Return the JSON document, and the values of each accessor with a row for each element."""
    text, binary = _chunks(path.read_bytes())
    document = json.loads(text)
    if str(document["asset"].get("version", 2)).startswith("1"):
        raise HandfulError(f"{path.name} is glTF 1, so export it again as glTF 2.")
    if any("meshopt" in extension for extension in document.get("extensionsRequired", ())):
        raise HandfulError(f"{path.name} is compressed, so export it again without meshopt.")
    if not document.get("meshes"):
        return document, []
    if _draco_primitives(document) and not find_spec("DracoPy"):  # trimesh uses it, but the zips have no room for it
        raise HandfulError(f"{path.name} is compressed, so export it again without Draco, or `pip install DracoPy`.")
    accessors = _accessors(document, path.parent, binary)
    if any(not accessors[primitive["attributes"]["POSITION"]].any() for primitive in _draco_primitives(document)):
        raise ValueError("trimesh left zeros for what Draco could not decode")
    return document, accessors


def _chunks(contents: bytes) -> tuple[bytes, bytes]:
    """Return the JSON and a GLB's binary buffer."""
    if not contents.startswith(b"glTF"):
        return contents, b""
    start = GLB_HEADER + CHUNK_HEADER
    end = start + int.from_bytes(contents[GLB_HEADER : GLB_HEADER + 4], "little")
    return contents[start:end], contents[end + CHUNK_HEADER :]


def _draco_primitives(document: Json) -> list[Json]:
    primitives = (primitive for mesh in document["meshes"] for primitive in mesh["primitives"])
    return [primitive for primitive in primitives if DRACO in primitive.get("extensions", {})]


def _accessors(document: Json, folder: Path, binary: bytes) -> list[Array]:
    """trimesh ignores `sparse` and `normalized`, so those are applied here."""
    accessors = document["accessors"]
    sparse = {number: accessor["sparse"] for number, accessor in enumerate(accessors) if "sparse" in accessor}
    wanted = {f"_{number}": accessor for number, accessor in enumerate(accessors)}
    for number, changes in sparse.items():
        layout = {key: accessors[number][key] for key in ("type", "componentType")}
        wanted[f"_{number}rows"] = {**changes["indices"], "count": changes["count"], "type": "SCALAR"}
        wanted[f"_{number}values"] = {**changes["values"], "count": changes["count"], **layout}
    decoded = _decode(document, wanted, folder, binary)
    for number in sparse:
        values = decoded[f"_{number}"] = decoded[f"_{number}"].copy()
        values[decoded[f"_{number}rows"].ravel()] = decoded[f"_{number}values"]
    return [_scaled(decoded[f"_{number}"], accessor) for number, accessor in enumerate(accessors)]


def _decode(document: Json, accessors: dict[str, Json], folder: Path, binary: bytes) -> dict[str, Array]:
    """trimesh hands over the accessors of custom attributes as they are, so it is given all of them as such."""
    buffers = [buffer.get("uri", "") for buffer in document.get("buffers", ())]
    files = {uri: _buffer_file(folder, uri) if uri else binary for uri in buffers if not uri.startswith("data:")}
    attributes = {name: number for number, name in enumerate([*accessors, "POSITION"])}
    request = {
        "buffers": [{"uri": uri} for uri in buffers],
        "bufferViews": document.get("bufferViews", []),
        "accessors": [*accessors.values(), PLACEHOLDER],
        "meshes": [{"primitives": [*_draco_primitives(document), {"attributes": attributes}]}],
    }
    loaded = load_gltf(io.StringIO(json.dumps(request)), files, skip_materials=True)
    return list(loaded["geometry"].values())[-1]["vertex_attributes"]


def _buffer_file(folder: Path, uri: str) -> bytes:
    """Return the bytes of a buffer's file. Some exporters leave a name's per cent signs unescaped."""
    return FilePathResolver(str(folder.absolute())).get(uri if (folder / uri).exists() else unquote(uri))


def _scaled(values: Array, accessor: Json) -> Array:
    """Normalised integers stand for fractions of their type's range."""
    if accessor.get("normalized") and values.dtype.kind in "iu":
        return np.maximum(values / np.iinfo(values.dtype).max, -1)
    return values
