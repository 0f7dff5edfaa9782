"""Pickles give up their arrays and plain data, and nothing else."""

import os
import pickle

import numpy as np
import pytest
from mano.look_alike import mano_arrays, write_mano
from scipy.sparse import csc_matrix

from handful.engine.errors import HandfulError
from handful.engine.runtime.safe_pickle import load_archive, load_pickle

PROTOCOLS = pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))


class Call:
    def __init__(self, function, *arguments):
        self.call = function, arguments

    def __reduce__(self):
        return self.call


def loaded(folder, contents):
    (folder / "file.pkl").write_bytes(contents)
    return load_pickle(folder / "file.pkl", "a model")


@PROTOCOLS
def test_arrays_and_plain_data_come_back(tmp_path, protocol):
    grid = np.arange(6.0).reshape(2, 3)
    data = {
        "arrays": [grid, grid.T, grid.astype(">i4"), grid > 2, np.zeros((0, 3)), np.array(["mug", "é"])],
        "objects": np.array([{"grid": grid}, None], object),
        "scalars": (np.float32(0.5), np.int64(3), np.str_("lift"), 1.5, "é", b"\xff", None, {1, 2}),
    }
    np.testing.assert_equal(loaded(tmp_path, pickle.dumps(data["arrays"], protocol)), data["arrays"])
    back = loaded(tmp_path, pickle.dumps(data, protocol))
    assert back["scalars"] == data["scalars"]
    np.testing.assert_equal(back["objects"].tolist(), data["objects"].tolist())


def test_python_2_wrote_an_arrays_bytes_as_text(tmp_path):
    contents = (
        b"\x80\x02cnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\x00\x85U\x01b\x87R(K\x01K\x02\x85"
        b"cnumpy\ndtype\nU\x02u1K\x00K\x01\x87R(K\x03U\x01|NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK\x00tb\x89U\x02\x07\xfetb."
    )
    assert loaded(tmp_path, contents).tolist() == [7, 254]


@PROTOCOLS
def test_manos_chumpy_objects_become_arrays(tmp_path, protocol):
    model = load_pickle(write_mano(tmp_path, "right", protocol), "a MANO model")
    np.testing.assert_equal(model, mano_arrays("right") | {"bs_style": "lbs"})


@PROTOCOLS
def test_any_other_class_is_refused_without_running(tmp_path, protocol):
    with pytest.raises(HandfulError, match=r"file\.pkl asks for '\w+\.mkdir'"):
        loaded(tmp_path, pickle.dumps({"a": [Call(os.mkdir, str(tmp_path / "ran"))]}, protocol))
    assert not (tmp_path / "ran").exists()


def test_an_archive_is_as_strict(tmp_path):
    path = tmp_path / "file.npz"
    np.savez(path, name="mug", grid=np.eye(2), good={"rate": 120}, bad={"a": Call(os.mkdir, str(tmp_path / "ran"))})
    entries = load_archive(path, ("name", "grid", "good"), "a sequence")
    np.testing.assert_equal(entries, {"name": "mug", "grid": np.eye(2), "good": {"rate": 120}})
    with pytest.raises(HandfulError, match="only arrays and plain data"):
        load_archive(path, ("bad",), "a sequence")
    assert not (tmp_path / "ran").exists()
    with pytest.raises(HandfulError, match="no entry 'body'"):
        load_archive(path, ("body",), "a sequence")


def test_admitted_classes_make_only_sound_arrays(tmp_path):
    sparse = csc_matrix(np.eye(3))
    sparse.indices[1] = 99
    for value in (Call(np.ndarray, (2,)), np.ndarray, np.zeros(2, [("field", object)]), sparse):
        with pytest.raises(HandfulError, match="damaged"):
            loaded(tmp_path, pickle.dumps(value))
    with pytest.raises(HandfulError, match="cut short"):
        loaded(tmp_path, pickle.dumps(np.eye(3))[:-20])
