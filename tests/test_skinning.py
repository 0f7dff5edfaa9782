"""The engine's skinning against smplx, MANO's reference code, on a synthetic model of MANO's shape."""

import numpy as np
import pytest

from handful.engine.hand.model import HandModel
from handful.engine.hand.skeleton import PARENTS
from handful.engine.hand.skinning import bone_ends, bone_transforms, skin

torch = pytest.importorskip("torch")
smplx = pytest.importorskip("smplx")

VERTICES, FRAMES = 778, 7


def models(side):
    """The same random hand, with its wrist off the origin as MANO's is, for the engine and for smplx."""
    random = np.random.default_rng(1)
    vertices = random.uniform(-0.1, 0.1, (VERTICES, 3)) + np.array([0.09, 0.01, 0.006])
    weights = random.dirichlet(np.full(16, 0.2), VERTICES)
    regressor = random.dirichlet(np.full(VERTICES, 0.002), 16)
    triangles = random.integers(VERTICES, size=(1538, 3))
    ours = HandModel(
        name="synthetic",
        side=side,
        vertices=vertices,
        quads=np.zeros((0, 4), int),
        quad_uvs=np.zeros((0, 4, 2)),
        triangles=triangles,
        triangle_uvs=np.zeros((len(triangles), 3, 2)),
        joints=regressor @ vertices,
        tips=vertices[[320, 443, 671, 554, 744]],
        weights=weights,
    )
    contents = smplx.utils.Struct(
        v_template=vertices,
        f=triangles,
        weights=weights,
        J_regressor=regressor,
        kintree_table=np.array([PARENTS, range(16)]),
        shapedirs=np.zeros((VERTICES, 3, 10)),
        posedirs=np.zeros((VERTICES, 3, 135)),
        hands_components=np.eye(45),
        hands_mean=random.normal(size=45),
    )
    reference = smplx.MANO(
        "", is_rhand=side == "right", data_struct=contents, use_pca=False, flat_hand_mean=True, batch_size=FRAMES
    )
    return ours, reference


@pytest.mark.parametrize("side", ["right", "left"])
def test_skin_and_joints_match_smplx(side):
    model, reference = models(side)
    random = np.random.default_rng(2)
    pose = random.normal(0, 0.8, (FRAMES, 16, 3))
    pose[0] = 0
    wrist_position = random.normal(0, 0.3, (FRAMES, 3))

    with torch.no_grad():
        expected = reference(
            global_orient=torch.tensor(pose[:, 0], dtype=torch.float32),
            hand_pose=torch.tensor(pose[:, 1:].reshape(FRAMES, 45), dtype=torch.float32),
            transl=torch.tensor(wrist_position - model.joints[0], dtype=torch.float32),
        )

    transforms = bone_transforms(model, pose, wrist_position)
    np.testing.assert_allclose(skin(model, transforms), expected.vertices.numpy(), atol=1e-6)
    np.testing.assert_allclose(bone_ends(model, transforms)[:, :, 0], expected.joints[:, :16].numpy(), atol=1e-6)
