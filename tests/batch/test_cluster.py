"""Batches and corpus building on a Dask cluster, which the tests start on this machine."""

import os
from pathlib import Path

import numpy as np
import pytest
from batches import carton, finish, start, statuses

import handful
from handful.cli.batch.cluster import ClusterPool, training_on
from handful.cli.main import build_parser

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """Its one worker has two threads, and another working folder than the tests."""
    folder = tmp_path_factory.mktemp("dask")
    quiet = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None, "memory_limit": None}
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=2, local_directory=str(folder), **quiet) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        client.run(os.chdir, folder)
        yield client


def tasks_run(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_rows_run_on_the_cluster_and_count_as_done_here(client, tmp_path):
    carton().export(tmp_path / "a.ply")
    (tmp_path / "b.ply").write_text("ply")
    (tmp_path / "jobs.csv").write_text("mesh,prompt,seed\na.ply,pick it up,7\nb.ply,pick it up")
    before = tasks_run(client)
    good, bad = finish(start(tmp_path, "--scheduler", client.scheduler.address))["rows"]
    assert tasks_run(client) == before + 2
    assert handful.load_clip(tmp_path / "jobs-out" / good["output"]).seed == 7
    assert "cut short" in bad["message"]
    assert statuses(tmp_path, "--dry-run") == ["skipped", "waiting"]


def test_the_cluster_builds_the_same_corpus(client, tmp_path, monkeypatch):
    pytest.importorskip("joblib")
    pytest.importorskip("tqdm")
    from handful.engine.training.corpus.build import build_corpus

    monkeypatch.chdir(tmp_path)
    arguments = build_parser().parse_args(["train", "-o", "models", "--scheduler", client.scheduler.address])
    before = tasks_run(client)
    with training_on(arguments.scheduler):
        (there,) = build_corpus(Path("there"), (), 1, 0, workers=1)
    assert tasks_run(client) > before
    (here,) = build_corpus(Path("here"), (), 1, 0, workers=1)
    with np.load(there) as theirs, np.load(here) as ours:
        assert theirs.files == ours.files
        for name in (name for name in ours.files if ours[name].dtype.kind == "f"):
            np.testing.assert_allclose(theirs[name], ours[name], atol=1e-3)


def test_a_lost_scheduler_stops_the_batch_with_a_sentence(client):
    pool = ClusterPool(client.scheduler.address, 60, False)
    assert len(pool.lanes()) == 2
    pool.close()
    with pytest.raises(handful.HandfulError, match="went away"):
        pool.lanes()


def test_training_names_its_files_so_that_any_machine_finds_them(tmp_path):
    pytest.importorskip("torch")
    from handful.engine.training.run import Run
    from handful.engine.training.sources import Dataset, mesh_files

    assert Run(Dataset([], [], True, ()), 0, Path("cache"), None, 1).folder("grasp").is_absolute()
    for name in ("a.ply", "B.ply", "._a.ply"):
        (tmp_path / name).touch()
    assert [path.name for path in mesh_files([tmp_path])] == ["B.ply", "a.ply"]
