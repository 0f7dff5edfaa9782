"""Turning a library that will not load into one sentence that names it and the remedy."""

from __future__ import annotations

import platform
import re
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import HandfulError

ROOT = Path(__file__).parents[1]
DISTRIBUTIONS = {"_pi_heif": "pi-heif", "google": "protobuf", "igl": "libigl", "PIL": "Pillow", "pi_heif": "pi-heif"}
OLDEST_MACOS = (13, 4)  # that onnxruntime is built for
LONGEST_CAUSE = 200  # characters of a library's own message
MODULE_FRAME = re.compile(r'File "(.+)", line \d+ in <module>')  # as faulthandler writes it


class LibraryError(HandfulError):
    """A library is missing, or failed as it was imported."""


@contextmanager
def loading_libraries() -> Iterator[None]:
    """Raise LibraryError in place of whatever a library raises as it is imported. Other errors pass unchanged."""
    try:
        yield
    except HandfulError:
        raise
    except Exception as error:  # one that was built for another numpy raises ValueError or AttributeError
        if module := _failed_module(error):
            cause = next((line.strip() for line in str(error).splitlines() if line.strip()), type(error).__name__)
            raise _refusal(module, cause[:LONGEST_CAUSE].rstrip(".")) from error
        raise


def crashed_library(crash_log: str) -> LibraryError | None:
    """Return the error for a process that crashed while it imported a library, given what faulthandler wrote."""
    module = _first_library(MODULE_FRAME.findall(crash_log))
    return _refusal(module, "it crashed as it was imported") if module else None


def _failed_module(error: Exception) -> str:
    """Return the top-level module of the library whose import raised `error`, or "" if none did."""
    frames = traceback.walk_tb(error.__traceback__)
    files = [frame.f_code.co_filename for frame, _ in frames if frame.f_code.co_name == "<module>"]
    named = (error.name or "").partition(".")[0] if isinstance(error, ImportError) else ""
    if named == __name__.partition(".")[0]:
        return ""
    return named if named and isinstance(error, ModuleNotFoundError) else _first_library(reversed(files)) or named


def _first_library(files: Iterable[str]) -> str:
    """Return the top-level module of the first file that is neither Handful's nor Python's own."""
    for path in map(Path, files):
        folder = max((Path(entry) for entry in sys.path if entry and path.is_relative_to(entry)), default=None)
        is_ours = folder and path.is_relative_to(ROOT) and ROOT not in folder.parents  # a checkout may hold a .venv
        if folder and not is_ours:
            module = path.relative_to(folder).parts[0].removesuffix(".py")
            if module not in sys.stdlib_module_names:
                return module
    return ""


def _refusal(module: str, cause: str) -> LibraryError:
    name = DISTRIBUTIONS.get(module, module)
    return LibraryError(f"The library {name} will not load ({cause}), so {_remedy(name, cause)}.")


def _remedy(name: str, cause: str) -> str:
    if sys.platform == "darwin" and tuple(map(int, platform.mac_ver()[0].split("."))) < OLDEST_MACOS:
        return "update to macOS {}.{} or later".format(*OLDEST_MACOS)
    if (ROOT / "wheels").is_dir():  # installed from a zip
        python = "{}.{}".format(*sys.version_info)
        reinstall = (
            f"uninstall Handful and any other extension that bundles {name}, restart Blender, "
            f"and install Handful's zip for this system and Python {python}"
        )
    else:
        reinstall = f"run `pip install --force-reinstall {name}`"
    if "DLL load failed" in cause:
        return f"install Microsoft's newest Visual C++ Redistributable for x64; if you have it, {reinstall}"
    if "cannot open shared object file" in cause:
        return f"install the system's package that has that file; if there is none, {reinstall}"
    return reinstall
