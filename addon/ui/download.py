"""Fetching the photo networks' weights, which is the only time that Handful goes online."""

from __future__ import annotations

from pathlib import Path

import bpy

from ..worker.client import WORKER
from .preferences import download_folder
from .reporting import is_idle, reporting
from .waiting import WaitingOperator

UNFINISHED = ".handful-*"  # the scratch file of a worker that was stopped


class HANDFUL_OT_download_weights(WaitingOperator):
    """Download facebook/sam2.1-hiera-tiny and timm/resnet50.a1_in1k from huggingface.co. No photo is ever sent"""

    bl_idname = "handful.download_weights"
    bl_label = "Download Weights (258 MB)"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not bpy.app.online_access:
            cls.poll_message_set("Turn on Allow Online Access in Preferences > System > Network")
            return False
        return is_idle(cls)

    def execute(self, context: bpy.types.Context) -> set[str]:
        from ..photo.tasks import download

        with reporting(self):
            return self.receive(context, download(download_folder()))
        return {"CANCELLED"}

    def start(self, context: bpy.types.Context) -> None:
        WORKER.start("download", download_folder())

    def receive(self, context: bpy.types.Context, path: Path) -> set[str]:
        self.report({"INFO"}, f"The weights are in {path.parent}.")
        return {"FINISHED"}

    def cancel(self, context: bpy.types.Context) -> None:
        super().cancel(context)
        if folder := download_folder():
            for scratch in folder.glob(UNFINISHED):
                scratch.unlink()


CLASSES = (HANDFUL_OT_download_weights,)
