"""Fetching the photo networks' weights, which is the only time that Handful goes online."""

from __future__ import annotations

from pathlib import Path

import bpy

from ..worker.client import WORKER
from . import polls
from .preferences import download_folder
from .reporting import reporting
from .waiting import WaitingOperator


class HANDFUL_OT_download_weights(WaitingOperator):
    """Download facebook/sam2.1-hiera-tiny and timm/resnet50.a1_in1k from huggingface.co. No photo is ever sent"""

    bl_idname = "handful.download_weights"
    bl_label = "Download Weights (258 MB)"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        offline = "" if bpy.app.online_access else "Turn on Allow Online Access in Preferences > System > Network"
        return polls.unless(cls, offline, polls.busy())

    def execute(self, context: bpy.types.Context) -> set[str]:
        from ..photo.tasks import download

        with reporting(self):
            return self.receive(context, download(_folder()))
        return {"CANCELLED"}

    def start(self, context: bpy.types.Context) -> None:
        WORKER.start("download", _folder())

    def receive(self, context: bpy.types.Context, path: Path) -> set[str]:
        self.report({"INFO"}, f"SAM's weights are in {path.parent}.")
        return {"FINISHED"}


def _folder() -> Path | None:
    """Return the extension's own folder, or None if the user has chosen a cache for Hugging Face's files."""
    from ...engine.photo.mask.hub import chosen_cache

    return None if chosen_cache() else download_folder()


CLASSES = (HANDFUL_OT_download_weights,)
