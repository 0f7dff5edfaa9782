"""A button leaves a character's solve to the worker."""

import bpy
import pytest
from character_shots import SHOULDERS, animate, assert_carries, can
from harness import characters
from small_scenes import snapshot
from ticks import ESCAPE, finish, tick

from handful.addon.ui.character_operators import HANDFUL_OT_transfer
from handful.addon.ui.wait import WAIT
from handful.addon.worker.client import WORKER
from handful.addon.worker.deferral import MOST_MISSES, Answers, Deferred, in_worker
from handful.engine.errors import HandfulError


def test_transfer_changes_nothing_until_the_worker_has_solved_the_scene_as_it_now_is(scene, button, monkeypatch):
    prop, take, character = can(), animate(), characters.mixamo(body=False)
    character.stand(SHOULDERS)
    before, operator = snapshot(), button(HANDFUL_OT_transfer)
    assert (tick(operator), WORKER.task, snapshot()) == ({"PASS_THROUGH"}, "call", before)
    assert (operator.modal(bpy.context, ESCAPE), WAIT.task, snapshot()) == ({"CANCELLED"}, None, before)

    jobs, start = [], WORKER.start
    monkeypatch.setattr(WORKER, "start", lambda *job: jobs.append(start(*job)))
    operator = button(HANDFUL_OT_transfer)
    tick(operator)
    character.armature.location.x += 0.03
    assert (finish(operator), len(jobs)) == ({"FINISHED"}, 2)
    assert_carries(character, prop, take.start, take.end)


def test_the_workers_refusal_is_raised_where_the_call_was_made():
    answers = Answers()
    with answers.deferring():
        with pytest.raises(Deferred) as call:
            in_worker("Rounding", round, number=1.2)
        answers.add(call.value, HandfulError("No."))
        with pytest.raises(HandfulError, match="No"):
            in_worker("Rounding", round, number=1.2)


def test_a_scene_that_never_stops_changing_is_solved_in_the_end():
    with Answers().deferring():
        for number in range(MOST_MISSES):
            with pytest.raises(Deferred):
                in_worker("Rounding", round, number=number)
        assert in_worker("Rounding", round, number=7.2) == 7
