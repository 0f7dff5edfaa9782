"""A prop's weight: what it asks of the hands, and how it shows."""

import numpy as np
import pytest
from engine_shapes import box, can, clip_of, path_of, piece

from handful import HandfulError
from handful.engine.animate import animate
from handful.engine.request import Request
from handful.engine.scene.mesh import Subject


def weighing(mass, prompt, **options):
    return animate(Subject("Prop", (piece(box(0.07, 0.12, 0.16), mass=mass),)), Request(prompt, **options))


def test_a_load_that_is_too_much_for_one_hand_takes_both_unless_one_is_asked_for():
    assert [len(weighing(mass, "pick it up").hands) for mass in (0.4, 7)] == [1, 2]
    assert len(weighing(7, "pick it up", hand="left").hands) == 1


@pytest.mark.parametrize("source", ["learned", "scripted"])
def test_a_heavy_prop_leaves_the_table_late_rises_slowly_and_sags(source):
    def lift(weight):
        clip = clip_of(can(), f"hold the {weight} can", source=source)
        heights = path_of(clip, can().centroid[None])[:, 0, 2] - can().centroid[2]
        delay = np.argmax(heights > 0.005) - clip.hands[0].contacts[0].first
        return delay, np.diff(heights).max(), heights.max() - heights[-15:].mean()

    (light_delay, light_speed, _), (delay, speed, sag) = lift("light"), lift("very heavy")
    assert delay > light_delay + 8 and speed < 0.8 * light_speed and sag > 0.012


def test_the_prompt_overrules_the_meshs_mass():
    assert len(weighing(300, "pick it up, it weighs 400 g").hands) == 1


@pytest.mark.parametrize(
    ("mass", "prompt", "reason"),
    [
        (80, "pick it up", "weighs 80 kg, and nobody lifts"),
        (15, "pick it up with the left hand", "one hand lifts at most"),
        (float("nan"), "pick it up", "must be over 0 kg"),
    ],
)
def test_what_nobody_could_lift_is_refused(mass, prompt, reason):
    with pytest.raises(HandfulError, match=reason):
        weighing(mass, prompt)


def test_what_nobody_could_lift_can_still_be_grabbed():
    assert clip_of(can(), "grab it, it weighs a ton").hands[0].contacts
