"""Running `handful batch` as a user does."""

import csv
import json
import os
import subprocess
import sys

import psutil
import pytest
import trimesh

COMMAND = [sys.executable, "-m", "handful.cli"]
needs_posix = pytest.mark.skipif(os.name == "nt", reason="needs named pipes and signals")


def start(folder, *options):
    """Its temporary files go in the folder `scratch`."""
    (folder / "scratch").mkdir(exist_ok=True)
    command = [*COMMAND, "batch", str(folder / "jobs.csv"), "--json", *map(str, options)]
    environment = {**os.environ, "TMPDIR": str(folder / "scratch")}
    return subprocess.Popen(command, stdout=subprocess.PIPE, env=environment, start_new_session=True)


def finish(process):
    result = json.loads(process.communicate(timeout=600)[0])
    assert process.returncode == (1 if "error" in result or result["counts"]["failed"] else 0)
    return result


def statuses(folder, *options):
    return [row["status"] for row in finish(start(folder, *options))["rows"]]


def table(folder):
    with (folder / "jobs-out" / "jobs-results.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def carton(height=0.12):
    return trimesh.creation.box(bounds=[[0, 0, 0], [0.05, 0.06, height]])


def stalling_mesh(path):
    """Write a .gltf whose reader waits for its buffer. Returns the pipe, and what to write to it."""
    files = trimesh.exchange.gltf.export_gltf(carton().scene(), merge_buffers=True)
    pipe = path.with_suffix(".bin")
    path.write_bytes(files["model.gltf"].replace(b"gltf_buffer.bin", pipe.name.encode()))
    os.mkfifo(pipe)
    return pipe, files["gltf_buffer.bin"]


def children(process):
    return psutil.Process(process.pid).children(recursive=True)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
