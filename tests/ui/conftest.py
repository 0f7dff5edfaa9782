import sys
from pathlib import Path
from types import SimpleNamespace

import bpy
import pytest

from handful.addon.ui.reporting import reporting

sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("addon", "character")]


@pytest.fixture
def button(scene, monkeypatch):
    """Starts an operator as its button does. Without a window Blender never invokes one."""
    pressed = []

    def execute(operator, context):
        operator.reports = []
        pressed.append(operator)
        return operator.invoke(context, None)

    def noting(operator):
        return reporting(SimpleNamespace(report=lambda kind, text: operator.reports.append(text)))

    def press(cls, **properties):
        with monkeypatch.context() as patch:
            patch.setattr(cls, "execute", execute)
            status = getattr(bpy.ops.handful, cls.__name__.removeprefix("HANDFUL_OT_"))(**properties)
        assert status == {"RUNNING_MODAL"}, pressed[-1].reports
        return pressed[-1]

    monkeypatch.setattr("handful.addon.ui.waiting.reporting", noting)
    return press
