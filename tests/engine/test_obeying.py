"""What the prompt says is what the clip does, whatever else the request gives."""

import numpy as np
import pytest
from engine_shapes import box, can, clip_of, lathe, mug, piece, touching

from handful import HandfulError
from handful.engine.animate import animate
from handful.engine.request import HandPose, Request
from handful.engine.scene.mesh import Subject
from handful.engine.scene.stage import Stage


def test_a_box_with_its_own_lid_is_opened_by_that():
    pieces = piece(box(0.12, 0.08, 0.06), "Base"), piece(box(0.125, 0.085, 0.012, at=(0, 0, 0.06)), "Flap")
    assert [part.name for part in animate(Subject("Prop", pieces), Request("open it")).parts] == ["Flap"]


def test_nor_is_a_jar_whose_lid_is_not_selected():
    top = can().bounds[1, 2]
    lid = piece(lathe((0.035, 0), (0.035, 0.012), at=(0, 0, top)), "Lid")
    with pytest.raises(HandfulError, match="'Lid' lies on"):
        clip_of(can(), "open it", stage=Stage(objects=(lid,)))


def test_the_hand_that_is_named_twists_the_cap():
    clip = clip_of(can(), "open it with your left hand")
    holders = [hand.model.side for number, hand in enumerate(clip.hands) if touching(clip, can(), number).any()]
    assert holders == ["right"]
    assert clip.reading == ("Open, left hand",)


def test_one_hand_lifts_what_would_otherwise_take_two():
    mesh = box(0.2, 0.15, 0.025)
    assert len(clip_of(mesh, "lift it").hands) == 2
    assert len(clip_of(mesh, "lift it with one hand").hands) == 1


def test_letting_go_after_putting_down_is_one_movement():
    clips = [clip_of(can(), prompt) for prompt in ("put it down", "put it down and let go")]
    assert np.array_equal(clips[0].hands[0].pose, clips[1].hands[0].pose)


def test_frames_count_at_the_clips_own_rate():
    slow, fast = (clip_of(can(), "hold it for 60 frames", fps=fps) for fps in (12, 60))
    assert (slow.reading, fast.reading) == (("Hold, for 5 s",), ("Hold, for 1 s",))
    assert slow.frame_count / 12 - fast.frame_count / 60 == pytest.approx(4, abs=0.2)


@pytest.mark.parametrize(
    ("prompt", "says"), [("lift it with the left hand", "another hand"), ("lift it by the bottom", "not on the bottom")]
)
def test_a_given_grasp_does_not_overrule_the_prompt(prompt, says):
    hand = clip_of(mug(), "grab it by the rim with the right hand").hands[0]
    grasp = (HandPose("right", hand.pose[-1], hand.wrist_position[-1]),)
    with pytest.raises(HandfulError, match=says):
        clip_of(mug(), prompt, grasp=grasp)
