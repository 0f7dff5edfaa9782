"""The changes that only a note makes, which depend on its step's action and on what the step has so far."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ..errors import HandfulError
from .amounts import MOST_REPEATS, MOST_SECONDS
from .describe import action_name
from .directions import DECIMALS, MOST_AMOUNT, Direction, directed, with_pace
from .examples import examples
from .extents import A_LITTLE
from .manners import PACES, is_true_of
from .place_wordings import AXES
from .plan import JOINTED, OPPOSITE, THROWS, Quarter, Step
from .sequences import UNTIMED, is_repeated_whole
from .steps import STATED_HANDS
from .time_wordings import BEAT
from .travel import REVERSE, SLIGHT, WAYS, takes_amount, with_extent
from .usual import SHARES, usual_amount, usual_count, usual_seconds
from .wording import PLAIN, STRONG, WEAK

_NAMED_PACES = (1.0, *PACES["slow"], *PACES["fast"])
_PACE_TOLERANCE = 0.045  # within which a pace becomes a named one, so that "faster" undoes "slower"
_AMOUNT_STEP = 0.5  # that "more" and "less" add to a manner or take from it
_LENGTHENING = {WEAK: 1.25, PLAIN: 1.5, STRONG: 2.0}  # of "a bit longer", "longer" and "much longer"
_OTHER_SIDE: dict[Quarter | None, Quarter] = {"left": "right", "right": "left", "front": "behind", "behind": "front"}
_OTHER_SIDE |= {"above": "below", "below": "above"}


def unsuited(step: Step, direction: Direction, reason: str = "") -> HandfulError:
    since = f", since {reason}" if reason else ""
    return HandfulError(f'"{direction.text}" does not suit the step "{action_name(step.action)}"{since}.')


def _with_hand(step: Step, direction: Direction) -> Step:
    if direction.value == "same":
        return step
    if direction.value == "other" and step.hand == "both":
        raise unsuited(step, direction, "it uses both hands")
    if direction.value == "both" and step.action == "offhand":
        raise unsuited(step, direction, "one hand gives and the other takes")
    return replace(step, hand=STATED_HANDS.get(direction.value) or OPPOSITE.get(step.hand, "left"))


def _with_one_hand(step: Step, direction: Direction) -> Step:
    return replace(step, hand=step.hand if step.hand in OPPOSITE else "right")


def _scaled_pace(step: Step, direction: Direction, factor: float) -> Step:
    pace = round(step.pace * factor, 2)
    named = min(_NAMED_PACES, key=lambda other: abs(other - pace))
    is_near = abs(named - pace) <= _PACE_TOLERANCE * named and direction.change == "quicker"
    within = None if step.within is None else round(step.within / factor, DECIMALS)
    return replace(with_pace(step, replace(direction, value=named if is_near else pace)), within=within)


def _quicker(step: Step, direction: Direction) -> Step:
    sign, strength = direction.value
    return _scaled_pace(step, direction, PACES["fast" if sign > 0 else "slow"][(WEAK, PLAIN, STRONG).index(strength)])


def _with_count(step: Step, direction: Direction) -> Step:
    if not (1 <= direction.value <= MOST_REPEATS and direction.value % 1 == 0):
        raise HandfulError(f"A count must be a whole number from 1 to {MOST_REPEATS}.")
    return replace(step, count=int(direction.value), seconds=step.seconds if is_repeated_whole(step) else None)


def _more_times(step: Step, direction: Direction) -> Step:
    if step.count is None and step.seconds and not is_repeated_whole(step):
        raise unsuited(step, direction, 'it has a length; give a count, such as "four times"')
    return _with_count(step, replace(direction, value=(step.count or usual_count(step)) + direction.value))


def _with_length(step: Step, direction: Direction) -> Step:
    if step.action in UNTIMED:
        raise unsuited(step, direction, 'it holds nothing; say "in 2 seconds" for how long it takes, or "pause first"')
    if not 0 < direction.value <= MOST_SECONDS:
        raise HandfulError(f"A step must last more than 0 and at most {MOST_SECONDS} seconds.")
    return replace(
        step, seconds=round(direction.value, DECIMALS), count=step.count if is_repeated_whole(step) else None
    )


def _longer(step: Step, direction: Direction) -> Step:
    """Return the step with a longer or a shorter hold, more or fewer strokes, or else another pace or end."""
    sign, strength, seconds = direction.value
    factor, length = _LENGTHENING[strength] ** sign, step.seconds or usual_seconds(step)
    if step.within is not None:
        within = round(step.within + sign * seconds if seconds else step.within * factor, DECIMALS)
        if within <= 0:
            raise unsuited(step, direction, f"it takes only {step.within:g} seconds")
        return replace(step, within=within)
    is_counted = bool(step.count) and not step.seconds
    if seconds and (length is None or is_counted):
        return directed(step, [Direction("cue", ("end", None, None, round(sign * seconds, DECIMALS)))])
    if length is None:
        return _quicker(step, replace(direction, change="quicker", value=(-sign, strength)))
    if step.count and is_counted:
        return _more_times(step, replace(direction, value=sign * max(1, round(abs(factor - 1) * step.count))))
    return _with_length(
        step, replace(direction, value=length + sign * seconds if seconds else round(length * factor, 2))
    )


def _longer_pause(step: Step, direction: Direction) -> Step:
    sign, strength = direction.value
    if sign < 0 and not step.pause:
        raise unsuited(step, direction, "it has no pause")
    return directed(step, [Direction("pause", round((step.pause or BEAT) * _LENGTHENING[strength] ** sign, 2))])


def _stepped(amount: float, by: float, step: Step, direction: Direction) -> float:
    """Return an amount of a manner or of hesitation after "more" or "less". More of none is the plain amount."""
    if (by < 0 and not amount) or (by > 0 and amount >= MOST_AMOUNT):
        raise unsuited(step, direction, "it has the most that it can have" if amount else "it has none of that")
    return min(max(amount + by * _AMOUNT_STEP, 0.0), MOST_AMOUNT) if amount else by


def _more_manner(step: Step, direction: Direction) -> Step:
    manner, by = direction.value
    amount = _stepped(dict(step.manners).get(manner, 0.0), by, step, direction)
    return directed(step, [Direction("manner", (manner, amount))])


def _half_the_manner(step: Step, direction: Direction) -> Step:
    if direction.value not in dict(step.manners):
        raise unsuited(step, direction, "it has none of that")
    return directed(step, [Direction("manner", (direction.value, round(dict(step.manners)[direction.value] / 2, 2)))])


def _more_hesitation(step: Step, direction: Direction) -> Step:
    return directed(step, [Direction("hesitation", _stepped(step.hesitation, direction.value, step, direction))])


def _other_side(step: Step, direction: Direction) -> Step:
    if step.quarter is None:
        raise unsuited(step, direction, 'it has no side yet; say which, such as "from the left"')
    return replace(step, quarter=_OTHER_SIDE[step.quarter])


def _other_way(step: Step, direction: Direction) -> Step:
    if step.direction is None:
        raise unsuited(step, direction, 'it has no direction yet; say which, such as "to the left"')
    return replace(step, direction=REVERSE[step.direction])


def _with_way(step: Step, direction: Direction) -> Step:
    """Return the step with the way that its prop travels, or else moved that way."""
    way, metres, strength = direction.value
    if way in WAYS.get(step.action, ()):
        if metres and not takes_amount(step, "metres"):
            raise unsuited(step, direction, "it takes no distances")
        return replace(step, direction=way, metres=round(metres, DECIMALS) if metres else step.metres)
    if way not in AXES:
        raise unsuited(step, direction)
    return directed(step, [replace(direction, change="offset", value=(*AXES[way], metres, strength))])


def _further(step: Step, direction: Direction) -> Step:
    """Return the step with more or less of its amount: "wider", "10 degrees more", "not so much"."""
    sign, strength, metres, degrees, is_width = direction.value
    action = step.action
    if action in SHARES and step.on_joint and not (metres or degrees or step.degrees or step.metres):
        share = SHARES[action] if step.share is None else step.share
        opens = sign if action == "open" or is_width else -sign
        return _shared(step, direction, share, share + opens * strength * A_LITTLE)
    if step.share is not None and action in JOINTED and not (metres or degrees):
        return _shared(step, direction, step.share, step.share + sign * strength * A_LITTLE)
    field = "degrees" if degrees or (not metres and (step.degrees or usual_amount(step, "degrees"))) else "metres"
    amount = getattr(step, field) or usual_amount(step, field)
    if amount is None or not takes_amount(step, field):
        raise unsuited(step, direction, "it has no distance or angle to go on from")
    by = degrees or metres
    amount = round(amount + sign * by if by else amount * _LENGTHENING[strength] ** sign, DECIMALS if by else 2)
    if amount <= 0:
        raise unsuited(step, direction, "nothing would be left of it")
    return replace(step, degrees=amount) if field == "degrees" else replace(step, metres=amount)


def _shared(step: Step, direction: Direction, before: float, share: float) -> Step:
    share = round(min(max(share, 0.0), 1.0), 3)
    if share == before or (share == 0 and step.action != "close"):
        raise unsuited(step, direction, "it can go no further that way")
    return replace(step, share=share)


def _with_offset(step: Step, direction: Direction) -> Step:
    """Return the step moved aside. A prop that moves or flies that way goes further or less far."""
    axis, sign, metres, strength = direction.value
    own_axis, own_sign = AXES.get(step.direction or ("away" if step.action in THROWS else ""), (None, 0))
    if axis == own_axis and step.action in THROWS | {"move"} and not step.target and step.recipient is None:
        return _further(step, replace(direction, value=(sign * own_sign, strength, metres, None, False)))
    return directed(step, [direction])


def _share_open(step: Step, direction: Direction) -> Step:
    if not (step.on_joint and 0 <= direction.value <= 1):
        raise unsuited(step, direction, "only a hinge or a slide is open by 0 to 100%")
    return replace(step, share=direction.value, degrees=None, metres=None)


def _switched(step: Step, direction: Direction) -> Step:
    if step.action != "flip":
        raise unsuited(step, direction)
    return replace(step, share=float(direction.value))


def _with_qualifier(step: Step, direction: Direction) -> Step:
    """Return the step with what an adverb changes beside its pace: "all the way", "underarm"."""
    heading = examples("manners").get(direction.value)
    if heading in ("overarm", "underarm") and step.action in THROWS:
        return replace(step, action="throw" if heading == "overarm" else "toss")
    if not is_true_of(direction.value, step.action):
        raise unsuited(step, direction)
    if heading == "amount" and step.action in SLIGHT:
        return replace(step, **SLIGHT[step.action])
    if heading in ("amount", "whole") and takes_amount(step, "share"):
        share = A_LITTLE if heading == "amount" else 1.0
        return replace(step, share=1 - share if step.action == "close" else share, degrees=None, metres=None)
    if heading not in ("slow", "fast", "hard", "loud"):
        raise HandfulError(f'"{direction.text}" would change nothing in the step "{action_name(step.action)}".')
    return step


def _with_grip(step: Step, direction: Direction) -> Step:
    """Return the step with a named grip. For a throw, "overhand" and "underhand" are its swing."""
    if step.action in THROWS and direction.text in ("overhand", "underhand"):
        return _with_qualifier(step, replace(direction, value=direction.text))
    return replace(step, grip=direction.value)


def _looped(step: Step, direction: Direction) -> Step:
    raise HandfulError("A loop is made of the whole clip and not of one step, so turn on Loop.")


ADJUSTMENTS: dict[str, Callable[[Step, Direction], Step]] = {
    "verb": lambda step, direction: step,
    "which hand": _with_hand,
    "one hand": _with_one_hand,
    "quicker": _quicker,
    "times the pace": lambda step, direction: _scaled_pace(step, direction, direction.value),
    "count": _with_count,
    "more times": _more_times,
    "length": _with_length,
    "longer": _longer,
    "longer pause": _longer_pause,
    "more manner": _more_manner,
    "half the manner": _half_the_manner,
    "more hesitation": _more_hesitation,
    "normal": lambda step, direction: replace(step, manners=(), pace=1.0, hesitation=0.0, looks=True),
    "other side": _other_side,
    "other way": _other_way,
    "way": _with_way,
    "further": _further,
    "offset": _with_offset,
    "extent": lambda step, direction: with_extent(
        replace(step, share=None, degrees=None, metres=None), direction.value
    ),
    "share open": _share_open,
    "switched": _switched,
    "qualifier": _with_qualifier,
    "grip": _with_grip,
    "loop": _looped,
}
# The changes of which a note may have several that differ.
REPEATABLE = frozenset(("qualifier", "more manner", "half the manner", "way"))
