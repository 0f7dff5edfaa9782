"""Hugging Face's hub: its environment variables, the layout of its cache, and downloads that resume.

huggingface_hub does the same, but with its dependencies it is more than the zips have room for.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from http import HTTPStatus
from pathlib import Path

import requests

ENDPOINT = "https://huggingface.co"
PATIENCE = 60  # seconds of silence from the server
CHUNK = 1 << 16  # bytes, and the most that a dropped connection loses


def is_offline() -> bool:
    return os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE")


def chosen_cache() -> Path | None:
    """Return the cache that HF_HUB_CACHE or HF_HOME names, if either is set."""
    home = os.environ.get("HF_HOME")
    folder = os.environ.get("HF_HUB_CACHE") or (home and f"{home}/hub")
    return Path(os.path.expandvars(folder)).expanduser() if folder else None


def snapshots(model: str) -> Path:
    """Return the folder in the cache that has a folder of files for each revision of the model."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "huggingface", "hub")
    return (chosen_cache() or usual) / f"models--{model.replace('/', '--')}" / "snapshots"


def download(model: str, revision: str, name: str, size: int, part: Path) -> Iterator[int]:
    """Fill `part` from where it ends up to `size` bytes, and yield its length as it grows.

    A dropped connection is opened again for as long as that gets further. Each byte is written at its own place and
    the file is never shortened, so processes that download at the same time do not spoil each other's work.
    """
    url = f"{(os.environ.get('HF_ENDPOINT') or ENDPOINT).rstrip('/')}/{model}/resolve/{revision}/{name}"
    with os.fdopen(os.open(part, os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o666), "r+b") as file:
        reached = file.seek(0, os.SEEK_END)
        while (start := reached) < size:
            headers = {"Accept-Encoding": "identity", **({"Range": f"bytes={start}-"} if start else {})}
            try:
                with requests.get(url, headers=headers, stream=True, timeout=PATIENCE) as response:
                    response.raise_for_status()
                    file.seek(start if response.status_code == HTTPStatus.PARTIAL_CONTENT else 0)
                    for chunk in response.iter_content(CHUNK):
                        file.write(chunk)
                        file.flush()
                        if (reached := max(reached, file.tell())) > size:
                            return
                        yield reached
            except requests.RequestException:
                if reached == start:
                    raise
            if reached == start:
                return
