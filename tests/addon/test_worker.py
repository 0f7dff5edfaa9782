import errno
import sys
import tempfile
import time

import bpy
import numpy as np
import pytest
from small_scenes import box, read

from handful.addon.grasps.job import prepare
from handful.addon.worker.client import Worker
from handful.addon.worker.mailbox import Mailbox
from handful.addon.worker.watch import Watch
from handful.engine.animate import animate
from handful.engine.errors import HandfulError
from handful.engine.reference.request import GraspRequest


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "tëmporary földer").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def worker(scene, temporary):
    box(size=(0.05, 0.05, 0.11), centre=(0, 0, 0.055), select=True)
    worker = Worker()
    yield worker
    worker.stop()


def submit(worker, prompt):
    job = read(prompt)
    worker.submit(job.subject, job.request)
    return job


def wait(worker):
    for _ in range(6000):
        if clip := worker.poll():
            return clip
        time.sleep(0.02)
    pytest.fail("the worker never answered")


def test_one_process_refuses_a_job_and_then_gives_the_clip_that_a_script_gets(worker):
    submit(worker, "")
    process = worker.process
    with pytest.raises(HandfulError):
        wait(worker)
    job = submit(worker, "pick up the box")
    assert worker.busy
    clip = wait(worker)
    assert (worker.busy, worker.process) == (False, process)
    assert worker.progress[0] > 0
    np.testing.assert_allclose(clip.hands[0].pose, animate(job.subject, job.request).hands[0].pose, atol=1e-6)


def test_a_killed_worker_costs_one_job(worker):
    submit(worker, "pick up the box")
    worker.process.kill()
    with pytest.raises(HandfulError, match="try again"):
        wait(worker)
    submit(worker, "pick up the box")
    assert wait(worker).hands


def test_a_worker_that_dies_as_its_job_is_written_breaks_no_pipe(worker, monkeypatch):
    """Blender, unlike Python, dies of that."""
    monkeypatch.setattr(Mailbox, "send", lambda *_: (worker.process.kill(), worker.process.wait()))
    submit(worker, "pick up the box")
    with pytest.raises(HandfulError, match="try again"):
        worker.poll()


def test_the_worker_ends_when_blender_crashes_and_removes_the_job(worker, temporary):
    submit(worker, "pick up the box")
    worker.process.close_input()
    assert worker.process.wait(timeout=120) == 0
    assert list(temporary.iterdir()) == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit another process")
def test_a_worker_with_no_room_for_its_answer_says_so(worker, temporary):
    import resource

    submit(worker, "")
    with pytest.raises(HandfulError):
        wait(worker)
    resource.prlimit(worker.process.pid, resource.RLIMIT_FSIZE, (0, 0))
    submit(worker, "pick up the box")
    with pytest.raises(HandfulError, match="make room"):
        wait(worker)
    assert (worker.busy, list(temporary.iterdir())) == (False, [])


def test_a_job_with_no_room_is_refused_and_leaves_nothing(worker, temporary, monkeypatch):
    def send(mailbox, message):
        mailbox.path.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Mailbox, "send", send)
    with pytest.raises(HandfulError, match="no space left"):
        submit(worker, "pick up the box")
    assert (worker.busy, list(temporary.iterdir())) == (False, [])


def test_a_keyed_prop_is_not_taken_for_changed_under_time_stretching(scene):
    prop = box(size=(0.05, 0.05, 0.11), centre=(0, 0, 0.055), select=True)
    for frame in (1, 41):
        prop.location.x = frame / 100
        prop.keyframe_insert("location", frame=frame)
    scene.render.frame_map_new = 200
    scene.frame_set(20)
    watch = Watch(bpy.context, prepare(bpy.context, GraspRequest()).subject, scene.frame_current)
    watch.verify(bpy.context)
    prop.scale.z = 2
    with pytest.raises(HandfulError, match="was changed"):
        watch.verify(bpy.context)


def test_half_a_message_waits_for_the_rest(tmp_path):
    writer, reader = Mailbox(tmp_path / "whole"), Mailbox(tmp_path / "arriving")
    writer.send("first")
    writer.send(list(range(100)))
    data = writer.path.read_bytes()
    reader.path.write_bytes(data[:-5])
    assert reader.receive() == ["first"]
    reader.path.write_bytes(data)
    assert reader.receive() == [list(range(100))]
