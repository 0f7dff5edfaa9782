import pytest
from mano.look_alike import write_mano

import handful

BETAS = (-1.0, 0.5, 1.0, 0.0, -0.75)


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """With look-alikes of MANO_RIGHT.pkl and MANO_LEFT.pkl."""
    models = tmp_path_factory.mktemp("licensed") / "models"
    for side in ("right", "left"):
        write_mano(models, side)
    return models


@pytest.fixture(scope="session")
def shaped(folder):
    return handful.Mano(folder, BETAS)


@pytest.fixture(scope="session")
def clip(shaped, mug_path):
    """Of two hands."""
    return handful.animate(mug_path, "pass it to the other hand", mano=shaped, source="scripted")
