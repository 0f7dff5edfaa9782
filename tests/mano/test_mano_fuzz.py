"""Damaged, cut, oversized and wrongly shaped files give a HandfulError or a usable result, and nothing else."""

import io
import json
import os
import pickle
import pickletools
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_BZIP2, ZipFile

import numpy as np
import pytest
from mano.look_alike import mano_arrays, pickled, write_mano

import handful
from handful import HandfulError
from handful.engine.hand.choice import hand_bodies, hand_model
from handful.engine.io.clip_file import describe
from handful.engine.io.hand_sequence import load_sequence
from handful.engine.runtime import safe_pickle

ROUNDS = int(os.environ.get("HANDFUL_FUZZ_ROUNDS", "60"))
CLIP = Path(__file__).parents[1] / "data" / "clip_version_2.npz"
ODD_VALUES = [None, True, -1, 0, 1e308, float("nan"), 10**30, "", "mano", [], [[]], {}, {"a": 1}]


def damaged(contents, random, places):
    """Cut, or with a byte changed, dropped or added, at one of `places`."""
    place, noise = int(random.choice(places)), random.bytes(1)
    ends = [b"", noise + contents[place + 1 :], contents[place + 1 :], noise + contents[place:]]
    return contents[:place] + ends[random.choice(4, p=[0.1, 0.7, 0.1, 0.1])]


def misshapen(array, random):
    array = np.atleast_1d(array)
    changes = [
        lambda: array[:-1],
        lambda: array[:0],
        lambda: array.T,
        lambda: array[None],
        lambda: np.resize(array, ()),
        lambda: np.zeros_like(array),
        lambda: np.full(array.shape, np.nan),
        lambda: np.full(array.shape, 1e300),
        lambda: np.full(array.shape, "x"),
        lambda: np.ones(array.shape, complex),
        lambda: random.normal(0, 10.0 ** random.integers(-3, 4), array.shape),
        lambda: random.permutation(array),
    ]
    return changes[random.integers(len(changes))]()


def spoilt(value, random):
    """A summary with one value, at any depth, replaced."""
    if isinstance(value, dict | list) and value and random.random() < 0.85:
        key = random.choice(list(value)) if isinstance(value, dict) else random.integers(len(value))
        value[key] = spoilt(value[key], random)
        return value
    return ODD_VALUES[random.integers(len(ODD_VALUES))]


def refusals(attempt):
    count = 0
    for seed in range(ROUNDS):
        try:
            attempt(np.random.default_rng(seed), seed)
        except HandfulError as error:
            assert "\n" not in str(error)
            count += 1
    return count


def use_model(path, contents):
    path.write_bytes(contents)
    try:
        assert np.isfinite(hand_model(path, "right").alignment).all()
    finally:
        path.unlink()


def use_clip(path):
    clip = handful.load_clip(path)
    assert all(np.isfinite(hand.vertices()).all() for hand in clip.hands) and describe(clip)


def test_a_damaged_model(tmp_path):
    contents = pickled(mano_arrays("right"))
    places = [place + step for _, _, place in pickletools.genops(contents) for step in (0, 1)]
    count = refusals(lambda random, seed: use_model(tmp_path / f"{seed}.pkl", damaged(contents, random, places)))
    assert count > ROUNDS / 2


def test_a_wrongly_shaped_model(tmp_path):
    def attempt(random, seed):
        arrays = mano_arrays("right")
        name = random.choice(list(arrays))
        use_model(tmp_path / f"{seed}.pkl", pickle.dumps(arrays | {name: misshapen(arrays[name], random)}))

    assert refusals(attempt) > ROUNDS / 2


def test_a_model_with_stray_faces_is_refused_or_solvable(tmp_path):
    faces = mano_arrays("right")["f"].copy()
    faces[::50] = np.random.default_rng(0).integers(778, size=faces[::50].shape)
    with suppress(HandfulError):
        assert np.isfinite(hand_bodies(write_mano(tmp_path, "right", f=faces))["right"].skin.basis).all()


def test_a_damaged_clip(tmp_path):
    def attempt(random, seed):
        (tmp_path / "clip.npz").write_bytes(damaged(contents, random, len(contents)))
        use_clip(tmp_path / "clip.npz")

    contents = CLIP.read_bytes()
    assert refusals(attempt) > ROUNDS / 2


@pytest.mark.parametrize("part", ["arrays", "summary"])
def test_a_wrongly_shaped_clip(tmp_path, part):
    def attempt(random, seed):
        name = random.choice(list(arrays))
        summary = json.dumps(spoilt(json.loads(str(arrays["info"])), random))
        change = {name: misshapen(arrays[name], random)} if part == "arrays" else {"info": summary}
        np.savez(tmp_path / "clip.npz", **arrays | change)
        use_clip(tmp_path / "clip.npz")

    with np.load(CLIP) as file:
        arrays = dict(file)
    assert refusals(attempt) > ROUNDS / 4


def test_a_wrongly_shaped_sequence(tmp_path, folder):
    def attempt(random, seed):
        name = random.choice(list(arrays))
        np.savez(tmp_path / "take.npz", **arrays | {name: misshapen(arrays[name], random)})
        assert np.isfinite(load_sequence(tmp_path / "take.npz", folder).hands[0].track.vertices()).all()

    shapes = {
        "global_orient": (4, 3),
        "hand_pose": (4, 12),
        "transl": (4, 3),
        "betas": (10,),
        "fps": (),
        "is_rhand": (),
    }
    arrays = {name: np.ones(shape) for name, shape in shapes.items()}
    assert refusals(attempt) > ROUNDS / 4


@pytest.mark.parametrize(
    "contents",
    [
        b"\x80\x02Nr\xff\xff\xff\x7fh\x00.",
        b"\x80\x05\x96\xff\xff\xff\xff\x0f\x00\x00\x00.",
        b"\x80\x02}N" + b"\x85" * 100_000 + b"Ns.",
        b"\x80\x02}N" + b"2\x86" * 80 + b"Ns.",
        b"\x80\x02]q\x00" + b"](h\x00h\x00eq\x00" * 80 + b".",
        b"\x80\x02]q\x00h\x00a.",
        b"\x80\x02\x82\x01.",
        pickle.dumps([np.zeros(20_000)] * 1000),
        b"N0" * 600_000 + b"N.",
    ],
    ids=["memo", "bytes", "deep key", "doubling key", "doubling list", "loop", "extension", "repeats", "endless"],
)
def test_a_small_pickle_cannot_ask_for_much(tmp_path, monkeypatch, contents):
    monkeypatch.setattr(safe_pickle, "MOST_STEPS", 20_000)
    (tmp_path / "file.pkl").write_bytes(contents)
    with pytest.raises(HandfulError):
        safe_pickle.load_pickle(tmp_path / "file.pkl", "a model")


def test_a_model_in_a_zip_cannot_run_code(tmp_path):
    with ZipFile(tmp_path / "mano.zip", "w") as archive:
        archive.writestr("MANO_RIGHT.pkl", b"cos\nmkdir\n(V" + str(tmp_path / "ran").encode() + b"\ntR.")
    with pytest.raises(HandfulError, match="only arrays and plain data"):
        hand_bodies(tmp_path / "mano.zip")
    assert not (tmp_path / "ran").exists()


def test_oversized_files_are_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(safe_pickle, "LARGEST_PICKLE", 2**20)
    monkeypatch.setattr(safe_pickle, "LARGEST_ARCHIVE", 2**20)
    with ZipFile(tmp_path / "mano.zip", "w") as archive:
        archive.write(write_mano(tmp_path, "right"), "MANO_RIGHT.pkl")
    np.savez_compressed(tmp_path / "clip.npz", hand_pose=np.zeros((10_000, 45)))
    for read, name in ((hand_bodies, "mano.zip"), (hand_bodies, "MANO_RIGHT.pkl"), (handful.load_clip, "clip.npz")):
        with pytest.raises(HandfulError, match="more than 1 MB"):
            read(tmp_path / name)


def test_an_archive_cannot_hide_its_size(tmp_path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**13, 45)})
    for method, words in ((0, "damaged"), (ZIP_BZIP2, "usual way")):
        with ZipFile(tmp_path / "take.npz", "w", method) as archive:
            archive.writestr("hand_pose.npy", header.getvalue())
        with pytest.raises(HandfulError, match=words):
            load_sequence(tmp_path / "take.npz")
