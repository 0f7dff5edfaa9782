"""A step's directions in words that a note or a prompt reads back as the same."""

from __future__ import annotations

from .plan import Cue, Step

_DEGREES = {0.5: "a bit ", 1.0: "", 1.5: "very ", 2.0: "extremely "}
_MOMENTS = {"end": "done", "lift": "lift-off"}
_OFFSETS = (("further left", "further right"), ("further away", "closer"), ("higher", "lower"))
_HEIGHTS = {"eyes": "at eye level", "overhead": "above the head"}
_QUARTERS = {"left": "the left", "right": "the right", "front": "the front"}
_DIGITS = {"index": "index finger", "middle": "middle finger", "ring": "ring finger"}
_GRIPS = {"fingertips": "a fingertip", "overhand": "an overhand", "underhand": "an underhand"}
_FRAME_TOLERANCE = 1e-3  # frames, within which a length is a whole number of them


def figure(number: float) -> str:
    """Return a number with all its decimals, and without an exponent."""
    return f"{number:.9f}".rstrip("0").rstrip(".")


def length_words(seconds: float, fps: float) -> str:
    """Return a length in seconds, or in frames if that is rounder."""
    frames = seconds * fps
    if (
        round(seconds, 2) != seconds
        and abs(frames - round(frames)) < _FRAME_TOLERANCE
        and round(round(frames) / fps, 6) == seconds
    ):
        return f"{round(frames)} frame{'s' * (round(frames) != 1)}"
    return f"{figure(seconds)} second{'s' * (seconds != 1)}"


def _by_amount(amount: float, word: str) -> str:
    return _DEGREES[amount] + word if amount in _DEGREES else f"{figure(100 * amount)}% {word}"


def direction_words(step: Step, fps: float) -> list[str]:
    """Return the words for a step's grasp, place, manners and waiting."""
    words = [f"in {_GRIPS.get(step.grip, f'a {step.grip}')} grip"] if step.grip else []
    if step.digit:
        words.append(f"with the {_DIGITS.get(step.digit, step.digit)}")
    if step.quarter:
        words.append(f"coming from {_QUARTERS.get(step.quarter, step.quarter)}")
    words += [f"{_DIGITS.get(digit, digit)} {pose}" for digit, pose in step.fingers]
    if step.height:
        words.append(_HEIGHTS.get(step.height, f"at {step.height} height"))
    words += [f"{figure(100 * abs(by))} cm {ways[by < 0]}" for by, ways in zip(step.offset, _OFFSETS) if by]
    words += [_by_amount(amount, manner) for manner, amount in step.manners]
    if step.hesitation:
        words.append(_by_amount(step.hesitation, "hesitant"))
    if not step.looks:
        words.append("without looking")
    if step.pause:
        words.append(f"after waiting {length_words(step.pause, fps)}")
    return words


def _cue_words(cue: Cue, fps: float) -> str:
    moment = _MOMENTS.get(cue.moment, cue.moment)
    if cue.delay is not None:
        return f"{moment} {length_words(abs(cue.delay), fps)} {'later' if cue.delay > 0 else 'earlier'}"
    return f"{moment} on frame {cue.frame}" if cue.seconds is None else f"{moment} at {figure(cue.seconds)} s"


def time_words(step: Step, fps: float) -> list[str]:
    """Return the words for the times that a step is given."""
    within = [] if step.within is None else [f"in {length_words(step.within, fps)}"]
    return [*(_cue_words(cue, fps) for cue in step.cues), *within]
