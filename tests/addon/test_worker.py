import time

import numpy as np
import pytest
from shots import box, read

from handful.addon.worker.client import Worker
from handful.addon.worker.mailbox import Mailbox
from handful.engine.animate import animate
from handful.engine.errors import HandfulError


@pytest.fixture
def worker(scene):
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


def test_the_worker_ends_when_blender_does(worker):
    worker.warm()
    worker.process.stdin.close()
    assert worker.process.wait(timeout=120) == 0


def test_half_a_message_waits_for_the_rest(tmp_path):
    writer, reader = Mailbox(tmp_path / "whole"), Mailbox(tmp_path / "arriving")
    writer.send("first")
    writer.send(list(range(100)))
    data = writer.path.read_bytes()
    reader.path.write_bytes(data[:-5])
    assert reader.receive() == ["first"]
    reader.path.write_bytes(data)
    assert reader.receive() == [list(range(100))]
