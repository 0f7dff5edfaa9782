"""Measure how long each slow button holds Blender's interface up, beside the same work done in place.

    python benchmarks/stalls.py [--long]

The bundled body drinks from the sample mug, or with `--long` performs for about 20 seconds. A button is pressed and its
timer's events are sent as Blender sends them. Its stall is the longest of those calls, in processor time of Blender's
process. "In place" is the same with the character solved, or the pictures rendered, in that process.
"""

from __future__ import annotations

import argparse
import os
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import bpy
from harness.command import workbench
from harness.props import Case, set_up

from handful.addon.takes import store
from handful.addon.ui import animate, character_operators, compare, grasp_result
from handful.addon.ui.waiting import WaitingOperator

MUG = Path(__file__).parents[1] / "examples" / "mug.glb"
SHORT = "drink from the mug and put it down"
LONG = f"{SHORT}, then inspect it, shake it and put it down, then {SHORT}"
TIMER = SimpleNamespace(type="TIMER", value="NOTHING")


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    result = call()
    return time.process_time() - start, result


def operator_of(cls: type) -> Callable[..., set[str]]:
    return getattr(bpy.ops.handful, cls.__name__.removeprefix("HANDFUL_OT_"))


def longest_stall(cls: type, **properties: object) -> float:
    pressed = []

    def press(operator: WaitingOperator, context: bpy.types.Context) -> set[str]:
        pressed.append(operator)
        return operator.begin(context) if hasattr(operator, "filepath") else operator.invoke(context, None)

    with patch.object(cls, "execute", press):
        stall, status = timed(lambda: operator_of(cls)(**properties))
    while status & {"RUNNING_MODAL", "PASS_THROUGH"}:
        time.sleep(0.03)
        seconds, status = timed(lambda: pressed[0].modal(bpy.context, TIMER))
        stall = max(stall, seconds)
    assert status == {"FINISHED"}, cls
    return stall


def solved_in_place(cls: type, **properties: object) -> float:
    with patch("handful.addon.worker.deferral.MOST_MISSES", 0):
        return longest_stall(cls, **properties)


def rendered_in_place(cls: type, **properties: object) -> float:
    return timed(lambda: operator_of(cls)(**properties))[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--long", action="store_true", help="a shot of about 20 seconds, and no pictures")
    options = parser.parse_args()
    # Without a window Blender never lets go of a modal operator, and each would seem to be in the next one's way.
    with workbench() as (folder, say), patch.object(WaitingOperator, "_user_is_busy", return_value=False):
        set_up(Case(MUG, "", "", ""))
        prop, prompt = bpy.context.object, LONG if options.long else SHORT
        prop.name = "Mug"
        bpy.ops.handful.add_performer()
        bpy.context.view_layer.objects.active = prop
        prop.select_set(True)
        bpy.ops.handful.animate(prompt=prompt)  # which also loads the libraries
        take = store.load(bpy.context.scene)[-1]
        say(f"A shot of {(take.end - take.start) / bpy.context.scene.render.fps:.1f} s")

        def both(title: str, cls: type, **properties: object) -> None:
            whole = (rendered_in_place if "draft" in properties else solved_in_place)(cls, **properties)
            say(f"{title}: {whole:.2f} s in place, {longest_stall(cls, **properties):.2f} s as it is")

        both("Generate", animate.HANDFUL_OT_animate, prompt=prompt)
        both("Transfer", character_operators.HANDFUL_OT_transfer)
        say(f"Compare Takes: {longest_stall(compare.HANDFUL_OT_compare_takes, count=1):.2f} s")
        say(f"Pick: {longest_stall(compare.HANDFUL_OT_pick_take, number=1):.2f} s")
        if not options.long:
            bpy.ops.handful.grasps()
            sheet = str(Path(folder, "sheet.png"))
            both("Render Sheet", grasp_result.HANDFUL_OT_render_grasp_sheet, filepath=sheet, draft=True)
            both("Save as Pose Assets", grasp_result.HANDFUL_OT_save_grasp_poses, draft=True)


if __name__ == "__main__":
    main()
    os._exit(0)  # the bpy module would wait for ever for the modal operators
