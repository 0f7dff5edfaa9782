"""Disturb each kind of job in a windowed Blender, and check that nothing is lost or left behind.

    xvfb-run blender --enable-event-simulate --python tools/check_faults.py -- [JOB or FAULT ...]

It exits with 1 on a failure, and ends by quitting Blender in the middle of the last job. It needs Linux and the
installed extension. The download comes from a server of its own, on the loopback address.
"""

from __future__ import annotations

import atexit
import gc
import os
import resource
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import addon_utils
import bpy

sys.path.append(str(Path(__file__).parent))

import window as ui
from window import Steps

ON_PROPS = {"animate": {"prompt": "pick up the mug"}, "another_take": {}, "grasps": {"count": 1}, "snap": {}}
JOBS = {**ON_PROPS, "reconstruct": {"alternatives": 1}, "download_weights": {}, "choose_object": {}}
ENDLESS = {"download_weights", "choose_object"}  # they go on until they are cancelled
WORKER, WAIT = ui.addon("worker.client").WORKER, ui.addon("ui.wait").WAIT
FOLDER = Path(tempfile.mkdtemp(prefix="faults "))  # for the add-on's temporary files
SHOT = FOLDER / "the shöt.blend"
NO_LIMIT = resource.RLIM_INFINITY


class EndlessFile(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.end_headers()
        with suppress(OSError):
            while self.connection.send(bytes(2**20), socket.MSG_NOSIGNAL):
                time.sleep(0.3)

    def log_message(self, *_: object) -> None:
        pass


class CountTimers(bpy.types.Operator):
    bl_idname, bl_label = "wm.count_timers", "Count Timers"
    ticks = 0

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        CountTimers.ticks = 0
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        CountTimers.ticks += event.type == "TIMER"
        return {"CANCELLED"} if event.type == "F19" else {"PASS_THROUGH"}


def mug() -> bpy.types.Object:
    return bpy.data.objects["Mug"]


def ending(job: str, expected: dict[str, object]) -> Steps:
    """The job ends, or can be ended, and has changed nothing."""
    if job in ENDLESS:
        yield 0.5
        yield from ui.tap("ESC")
    yield from ui.finished()
    ui.assert_state(expected, "After the job")


def landing(job: str) -> Steps:
    """The job ends, and its result is in the scene."""
    before = ui.state()
    if job in ENDLESS:
        yield from ending(job, before)
    else:
        yield from ui.finished()
        assert ui.state() != before, "The result was lost"


def prop_changed(job: str) -> Steps:
    ui.call("ed.undo_push")
    yield from ending(job, ui.state()) if job in ON_PROPS else landing(job)


def held_back(job: str) -> Steps:
    if job not in ENDLESS:
        yield from ui.until(lambda: WAIT.delay)


def delete_prop(job: str, before: dict[str, object]) -> Steps:
    bpy.data.objects.remove(mug())
    yield from prop_changed(job)


def move_prop(job: str, before: dict[str, object]) -> Steps:
    mug().location.x += 0.1
    yield from prop_changed(job)


def edit_prop(job: str, before: dict[str, object]) -> Steps:
    mug().data.vertices[0].co.z += 0.01
    mug().data.update()
    yield from prop_changed(job)


def undo(job: str, before: dict[str, object]) -> Steps:
    """Back to where the mug stood before the job was set up."""
    ui.call("ed.undo")
    yield from prop_changed(job)


def switch_scene(job: str, before: dict[str, object]) -> Steps:
    first, ui.window().scene = ui.window().scene, bpy.data.scenes.new("Other")
    yield from held_back(job)
    assert not ui.window().scene.objects
    ui.window().scene = first
    yield from landing(job)


def edit_mode(job: str, before: dict[str, object]) -> Steps:
    ui.call("object.mode_set", mode="EDIT")
    yield from held_back(job)
    assert mug().mode == "EDIT"
    ui.call("object.mode_set", mode="OBJECT")
    yield from landing(job)


def escape(job: str, before: dict[str, object]) -> Steps:
    ui.window().event_simulate("ESC", "PRESS")
    yield from ending(job, before)


def kill_worker(job: str, before: dict[str, object]) -> Steps:
    WORKER.process.kill()
    yield from ending(job, before)


def fill_disk(job: str, before: dict[str, object]) -> Steps:
    resource.prlimit(WORKER.process.pid, resource.RLIMIT_FSIZE, (0, NO_LIMIT))
    yield from ui.finished()
    ui.assert_state(before, "After the job")
    WORKER.stop()


def open_file(job: str, before: dict[str, object]) -> Steps:
    ui.call("wm.open_mainfile", filepath=str(SHOT), load_ui=False)
    yield from ending(job, ui.state())


def new_file(job: str, before: dict[str, object]) -> Steps:
    ui.call("wm.read_homefile")
    yield from ending(job, ui.state())


def disable(job: str, before: dict[str, object]) -> Steps:
    process = WORKER.process
    addon_utils.disable(ui.PACKAGE)
    assert process.poll() is not None, "The worker outlived the add-on"
    yield 0.2
    addon_utils.enable(ui.PACKAGE)
    yield from ending(job, before)


Fault = Callable[[str, dict[str, object]], Steps]
FAULTS: list[Fault] = [delete_prop, move_prop, edit_prop, undo, switch_scene, edit_mode]
FAULTS += [fill_disk, escape, kill_worker, open_file, new_file, disable]  # these end the worker


def save_shot() -> None:
    """A mug with a take and a loose hand, and a photo with its mask."""
    ui.only_the_mug()
    ui.call("handful.animate", prompt="pick up the mug")
    prop = mug()
    ui.call("handful.add_hand")
    prop.select_set(True)
    ui.window().view_layer.objects.active = prop
    settings = ui.window().scene.handful_photo
    settings.filepath = str(ui.EXAMPLES / "held_mug.jpg")
    settings.mask = bpy.data.images.load(str(ui.EXAMPLES / "held_mug_mask.png"))
    ui.call("wm.save_as_mainfile", filepath=str(SHOT))


def begin(job: str) -> Steps:
    """Returns the state in which the job began."""
    ui.call("wm.open_mainfile", filepath=str(SHOT), load_ui=False)
    yield ui.TICK
    for obj in ui.window().view_layer.objects.selected[:]:
        obj.select_set(obj == mug() or job == "snap")
    mug().scale *= 1.02
    ui.call("ed.undo_push")
    before = ui.state()
    for part in unfinished_downloads():
        part.unlink()
    assert ui.call(f"handful.{job}", "INVOKE_DEFAULT", **JOBS[job]) == {"RUNNING_MODAL"}
    if job == "download_weights":
        yield from ui.until(unfinished_downloads)
    return before


def unfinished_downloads() -> list[Path]:
    """A download that is cut short keeps these, to resume from."""
    return list(Path(bpy.utils.extension_path_user(ui.PACKAGE)).rglob("*.part"))


def assert_tidy() -> Steps:
    assert not (WAIT.task or WORKER.busy or ui.window().modal_operators), "The job is still running"
    assert list(FOLDER.glob("handful-*")) == []
    assert ui.area().type == "VIEW_3D" and "Handful Mask" not in bpy.data.images
    gc.collect()
    assert not any(type(held).__name__ == "Canvas" for held in gc.get_objects()), "A draw handler is left"
    yield from ui.tap("ESC")  # any report
    ui.call("wm.count_timers", "INVOKE_DEFAULT")
    yield 0.2
    yield from ui.tap("F19")
    assert not CountTimers.ticks, "A timer is left"


def after_quitting(process: object, downloads: Path) -> None:
    left = [*FOLDER.glob("handful-*"), *[process] * (process.poll() is None)]
    print("Left behind:" if left else "Passed: quit", *left)
    for path in (SHOT, *downloads.rglob("*.part")):
        path.unlink()
    if left:
        os._exit(1)
    FOLDER.rmdir()


def serve_downloads() -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), EndlessFile)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    os.environ.update(HF_ENDPOINT=f"http://127.0.0.1:{server.server_port}", NO_PROXY="127.0.0.1")
    bpy.context.preferences.system.use_online_access = True


def steps(chosen: list[str]) -> Steps:
    jobs = [job for job in JOBS if job in chosen] or list(JOBS)
    faults = [fault for fault in FAULTS if fault.__name__ in chosen] or FAULTS
    tempfile.tempdir = str(FOLDER)
    serve_downloads()
    bpy.utils.register_class(CountTimers)
    yield from ui.tap("ESC")
    save_shot()
    for job in jobs:
        for fault in faults:
            yield from fault(job, (yield from begin(job)))
            yield from assert_tidy()
            print("Passed:", job, fault.__name__)
    yield from begin(jobs[-1])
    atexit.register(after_quitting, WORKER.process, Path(bpy.utils.extension_path_user(ui.PACKAGE)))
    ui.call("wm.quit_blender")


if __name__ == "__main__":
    ui.run(steps(sys.argv))
