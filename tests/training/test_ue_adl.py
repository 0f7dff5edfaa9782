"""The reader of UE_ADL and the fit of the posture prior, on markers that follow a made-up arm."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from handful.engine.arrays import frame, rigid, transform
from handful.engine.body.posture import hanging
from handful.engine.errors import HandfulError
from handful.engine.training.posture import fit_prior
from handful.engine.training.readers.ue_adl import cluster_motion, read_markers, read_ue_adl

SHOULDER, BONE, SWIVEL, FRAMES = np.array([0.18, 0, 0.3]), 0.28, 0.5, 120
CLUSTER = np.array([(0.03, 0.03, 0.04), (-0.03, 0.03, 0.04), (-0.03, -0.03, 0.05), (0.03, -0.02, 0.04)])


def arm(seed):
    """Return the paths of a right elbow and wrist that keep one swivel, from a forearm that starts about level."""
    shares = (1 - np.cos(np.linspace(0, np.pi, FRAMES)))[:, None] / 2
    end = np.random.default_rng(seed).uniform((-0.3, 0.2, -0.1), (0.2, 0.35, 0.3))
    reach = (1 - shares) * np.array([0, 0.3, -0.25]) + shares * end
    span = np.linalg.norm(reach, axis=1, keepdims=True)
    down, out = hanging(reach / span)
    bulge = np.sqrt(BONE**2 - span**2 / 4) * (np.cos(SWIVEL) * down + np.sin(SWIVEL) * out)
    return SHOULDER + reach / 2 + bulge, SHOULDER + reach


def markers_of(elbow, wrist):
    """Return both arms' markers, of which the left mirror the right."""
    hinge, still = np.cross(elbow - SHOULDER, wrist - elbow), np.zeros_like(elbow)
    upper, lower = rigid(frame(elbow - SHOULDER, hinge), elbow), rigid(frame(wrist - elbow, hinge), wrist)
    clusters = {"SHO": rigid(np.eye(3), SHOULDER + still), "UAR": upper, "LAR": lower, "HAN": lower}
    right = {f"{name}{n + 1}": transform(poses, CLUSTER)[:, n] for name, poses in clusters.items() for n in range(4)}
    right |= {"GTH": SHOULDER + still + 0.01, "FTP": wrist}
    right |= {"LEP": elbow + 0.03, "MEP": elbow - 0.03, "SPR": wrist + 0.02, "SPU": wrist - 0.02}
    both = {
        f"{side}{name}": path * [sign, 1, 1] for side, sign in (("R", 1), ("L", -1)) for name, path in right.items()
    }
    return both | {"STRN": still}


def write(path, markers, heading):
    table = np.hstack([1000 * Rotation.from_euler("z", heading).apply(each) for each in markers.values()])
    rows = (f"{n},0," + ",".join("" if np.isnan(x) else f"{x:.4f}" for x in row) for n, row in enumerate(table))
    header = ["Trajectories", "100", ",," + "".join(f"ADL001:{name},,," for name in markers), "Frame", ",,mm"]
    path.write_text("\n".join([*header, *rows]), "utf-8-sig")


@pytest.fixture(params=[0.0, np.pi])
def database(tmp_path, request):
    (folder := tmp_path / "ADL001").mkdir()
    write(folder / "ADL001_static.csv", markers_of(*(path[:3] for path in arm(0))), request.param)
    for seed, name in enumerate(["AL1", "CR1", "DL1", "DR1", "FR1"]):
        markers = markers_of(*arm(seed))
        markers["RHAN1"][40:90] = np.nan  # three markers still place a cluster
        markers["RUAR1"][30 : 90 if name == "FR1" else 33] = markers["RUAR2"][30 : 90 if name == "FR1" else 33] = np.nan
        write(folder / f"ADL001{name}.csv", markers, request.param)
    (folder / "ADL001DR1angles.csv").write_text("Finger Velocity\n1\n")
    return tmp_path


def test_joints_go_with_their_clusters_as_a_right_arms_whichever_way_the_person_faces(database):
    trials = read_ue_adl(database, [1])
    assert [trial.task for trial in trials] == ["across", "comb", "drink", "drink"]  # the fifth has a long gap
    for seed, trial in enumerate(trials):
        elbow, wrist = arm(seed)
        assert max(np.abs(trial.elbow - elbow).max(), np.abs(trial.wrist - wrist).max()) < 0.002
        assert np.abs(trial.shoulder - SHOULDER).max() < 0.004
        assert np.abs(BONE * trial.rotation[:, :, 0] - (elbow - wrist)).max() < 0.002
        assert np.linalg.det(trial.rotation) == pytest.approx(1, abs=0.01)


def test_the_fit_finds_the_swivel_and_the_straight_wrist(database):
    prior = fit_prior(read_ue_adl(database, [1]))
    assert prior.swivel_at(prior.reaches.mean(axis=0))[0] == pytest.approx(SWIVEL, abs=0.02)
    assert prior.wrist[:2] == pytest.approx([0, 0], abs=0.01)


def test_a_cluster_with_swapped_markers_is_not_placed():
    assert np.isnan(cluster_motion(CLUSTER, CLUSTER[None, [0, 2, 1, 3]])).all()


def test_other_folders_and_files_are_refused_by_name(tmp_path):
    with pytest.raises(HandfulError, match="ADL001 has no static trial"):
        read_ue_adl(tmp_path, [1])
    (tmp_path / "angles.csv").write_text("Finger Velocity\n1\n")
    with pytest.raises(HandfulError, match=r"angles\.csv is not a table"):
        read_markers(tmp_path / "angles.csv")
