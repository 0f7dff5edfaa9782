"""Files in the layouts of GRAB and DexYCB, written from a motion whose answers are known."""

from dataclasses import dataclass, replace

import numpy as np
import trimesh
import yaml
from mano.look_alike import mano_arrays, write_mano
from scipy.spatial.transform import Rotation

from handful.engine.arrays import rigid, transform

MIRROR = np.diag([-1.0, 1, 1, 1])
# Where the model files have the prop, the room has the table, and the master camera sees the table: all askew.
MODEL = rigid(Rotation.from_rotvec([0.9, -0.4, 0.3]).as_matrix(), [0.02, -0.01, 0.04])
ROOM = rigid(np.eye(3), [0.4, -0.3, 0.9])
TAG = rigid(Rotation.from_rotvec([2.1, 0.5, -0.6]).as_matrix(), [0.3, 0.1, 1.1])
BETAS = np.linspace(-1, 1, 10)


@dataclass(frozen=True)
class Motion:
    """One hand and a prop. `pose` is (T, 16, 3), and `held` is (T,)."""

    vertices: np.ndarray
    faces: np.ndarray
    prop: np.ndarray
    side: str
    pose: np.ndarray
    wrist: np.ndarray
    held: np.ndarray

    @staticmethod
    def of(clip, mesh):
        hand, frames = clip.hands[0], np.arange(clip.frame_count)
        held = np.any([(contact.first <= frames) & (frames <= contact.last) for contact in hand.contacts], axis=0)
        return Motion(mesh.vertices, mesh.faces, clip.parts[0].motion, "right", hand.pose, hand.wrist_position, held)

    def __getitem__(self, frames):
        return replace(self, **{name: getattr(self, name)[frames] for name in ("prop", "pose", "wrist", "held")})

    def mirrored(self):
        return Motion(
            transform(MIRROR, self.vertices),
            self.faces[:, ::-1],
            MIRROR @ self.prop @ MIRROR,
            "left",
            self.pose * [1, -1, -1],
            transform(MIRROR, self.wrist),
            self.held,
        )

    def export(self, path):
        """Write the model, and return the (T, 4, 4) poses that put it in place."""
        path.parent.mkdir(parents=True, exist_ok=True)
        trimesh.Trimesh(transform(MODEL, self.vertices), self.faces, process=False).export(path)
        return self.prop @ np.linalg.inv(MODEL)


def _grab_hand(motion):
    root = np.array([0.09567 if motion.side == "right" else -0.09567, 0.00638, 0.00619])
    return {
        "global_orient": motion.pose[:, 0],
        "hand_pose": np.zeros((len(motion.pose), 24)),
        "fullpose": motion.pose[:, 1:].reshape(-1, 45),
        "transl": transform(ROOM, motion.wrist) - root,
    }


def write_grab(root, name, motion, heading=0.0, **changes):
    """`motion` is at 120 fps. The other hand hangs a metre below it, and the pelvis is 0.44 m along +Y."""
    thing, intent = name.split("/")[1].split("_")[:2]
    poses = ROOM @ motion.export(root / "tools/object_meshes/contact_meshes" / f"{thing}.ply")
    count, idle = len(poses), replace(motion, wrist=motion.wrist - [0, 0, 1])
    labels = np.zeros((count, 40), np.int8)
    labels[motion.held, :3] = (43, 46, 55) if motion.side == "right" else (28, 31, 40)
    labels[:, 5] = 16  # the head, which is no hand
    standing = Rotation.from_euler("xz", [np.pi / 2, heading]).as_rotvec()
    pelvis = ROOM[:3, 3] + [0, 0.44, -0.18]
    parameters = {
        "rhand": _grab_hand(motion if motion.side == "right" else idle),
        "lhand": _grab_hand(motion if motion.side == "left" else idle),
        "object": {
            "global_orient": Rotation.from_matrix(np.swapaxes(poses[:, :3, :3], 1, 2)).as_rotvec(),
            "transl": poses[:, :3, 3],
        },
        "body": {
            "global_orient": np.tile(standing, (count, 1)),
            "transl": np.tile(pelvis - [0, -0.35, 0.01], (count, 1)),
        },
        "table": {"global_orient": np.zeros((count, 3)), "transl": np.tile(ROOM[:3, 3], (count, 1))},
    }
    entries = {
        part: {"params": {key: array.astype(np.float32) for key, array in arrays.items()}}
        for part, arrays in parameters.items()
    }
    entries |= {"obj_name": thing, "motion_intent": intent, "framerate": 120.0, "n_frames": count}
    entries["contact"] = {"object": labels, "body": np.zeros((count, 4), np.int8), "threshold": np.float64(2e-5)}
    path = root / "grab" / f"{name}.npz"
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(path, **entries | changes)
    return path


def _write_yaml(path, contents):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(yaml.dump(contents))


def _dexycb_hand(motion, to_camera):
    mano = mano_arrays(motion.side)
    root = mano["J_regressor"][0] @ (mano["v_template"] + mano["shapedirs"] @ BETAS)
    turns = (Rotation.from_matrix(to_camera[:3, :3]) * Rotation.from_rotvec(motion.pose[:, 0])).as_rotvec()
    weights = (motion.pose[:, 1:].reshape(-1, 45) - mano["hands_mean"]) @ np.linalg.inv(mano["hands_components"])
    return np.c_[turns, weights, transform(to_camera, motion.wrist) - root]


def write_dexycb(root, name, motion, model=(14, "025_mug"), unseen=()):
    """`motion` is at 30 fps, and the hand has no pose in the frames `unseen`."""
    to_camera = TAG @ rigid(np.eye(3), [0.5, 0.3, 0.0])
    poses = to_camera @ motion.export(root / "models" / model[1] / "textured_simple.obj")
    things = np.tile([0, 0, 0, 1, 0.2, 0.1, 1.0], (len(poses), 3, 1))
    things[:, 1] = np.c_[Rotation.from_matrix(poses[:, :3, :3]).as_quat(), poses[:, :3, 3]]
    hand = _dexycb_hand(motion, to_camera)
    hand[list(unseen)] = 0
    meta = {"num_frames": len(poses), "extrinsics": "20200702_151821", "ycb_ids": [10, model[0], 2], "ycb_grasp_ind": 1}
    _write_yaml(root / name / "meta.yml", meta | {"mano_sides": [motion.side], "mano_calib": ["subject-01"]})
    np.savez(root / name / "pose.npz", pose_m=hand[:, None].astype(np.float32), pose_y=things.astype(np.float32))
    _write_yaml(root / "calibration/mano_subject-01/mano.yml", {"betas": BETAS.tolist()})
    extrinsics = {"extrinsics": {"apriltag": tuple(TAG[:3].ravel().tolist())}, "master": "840412060917"}
    _write_yaml(root / "calibration/extrinsics_20200702_151821/extrinsics.yml", extrinsics)
    write_mano(root / "mano", motion.side)
    return root / name
