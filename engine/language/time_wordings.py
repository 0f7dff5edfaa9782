"""The wordings that say when: "on frame 40", "done by 3 seconds", "after a beat", "hesitate first"."""

from __future__ import annotations

from functools import partial
from typing import get_args

from ..errors import HandfulError
from .amounts import NUMERAL, value_of
from .directions import Changes
from .examples import known_noun
from .plan import Moment
from .wording import DEGREE, STRONG, TIME, WEAK, Context, Said, Wording, any_of, seconds_of, sets, strength
from .words import CONNECTIVES, SUBJECT_PRONOUNS

BEAT = 0.5  # seconds, of "a beat", "a moment" and a pause with no length
LONG_BEAT = 1.5  # of "a long pause" and "a while"
SHORT_BEAT = 0.25  # of "a brief pause"
LAST_FRAME = 1_048_574  # that Blender has

# The words for each moment that cannot be mistaken for a step.
MOMENT = any_of(
    {
        "start": r"start(?:s|ing)?|begin(?:s|ning)?",
        "end": r"(?:be |being |is )?(?:done|finished)|finish(?:es|ing)?|end(?:s|ing)?",
        "contact": r"(?:mak(?:es?|ing) |with |first )?contact",
        "lift": r"lift ?off",
        "arrive": r"arriv(?:es?|ing|al)|get(?:s|ting)? there",
        "land": r"land(?:s|ing)?|touch ?down",
        "regrip": r"re ?grip",
    }
)
ON = r"(?:(?:exactly|right) )?(?:on|at|by)(?: exactly)?"
FRAME = (
    rf"(?:(?:frame|f|fr)(?: number)? (?P<frame>{NUMERAL}(?: {NUMERAL}){{0,2}}?)(?! {NUMERAL} (?!times |seconds? ))"
    r"|the (?P<nth>[0-9]+) (?:st|nd|rd|the) frame)"
)
CLOCK = rf"(?:the (?P<mark>{NUMERAL}) second mark|second (?P<second>{NUMERAL})|{TIME}(?: in(?= (?:$|,|and |then )))?)"
_BRIEF = r"(?P<brief>brief|short|little|quick|tiny|slight)"
_SPAN = rf"(?:{TIME}|(?:an? )?(?:{_BRIEF} |(?P<long>long|good) )?(?:beat|moment|bit|(?P<while>while)))"
A_PAUSE = rf"(?:an? )?(?:{_BRIEF} |(?P<long>long) |{TIME} )?(?:pause|beat)"
WAITING = rf"(?:paus(?:es?|ing)|wait(?:s|ing)?)(?: there)?(?: (?:for )?{_SPAN}| (?P<briefly>briefly))?"
HESITATING = (
    rf"{DEGREE}(?:hesitat(?:es?|ing)|falters?)(?: (?P<little>a (?:little )?bit|a little|slightly|briefly)"
    r"| (?P<lot>a lot|for a (?:long )?while)| for a (?:moment|beat|second))?"
)
_HESITATION = (
    r"(?:(?:with|after) )?(?:(?P<little>a (?:little|slight|brief|bit of)|slight) |(?P<lot>great|much|a lot of|a long) "
    r"|some |a moment (?:of )?|a )?hesitation"
)
_BEFORE_NEXT = r"(?: first)?(?: (?:,|and|then|before))+(?! $)"
_SO_THAT = r"(?:so (?:that )?(?:it|she|he|they) (?:is )?)?"
_FRAME_KEYS, _CLOCK_KEYS = "frame f fr", "s sec secs second seconds ms minute"
_WAIT_KEYS = "pause pauses pausing wait waits waiting"
_HESITATE_KEYS = "hesitate hesitates hesitating falter falters"


def named_moment(said: Said) -> Moment | None:
    return next((moment for moment in get_args(Moment) if said.get(moment)), None)


def _frame(text: str) -> int:
    frame = value_of(text)
    if frame % 1 or abs(frame) > LAST_FRAME:
        raise HandfulError(f'Handful cannot act on "frame {text}", since a frame is a whole number of the timeline.')
    return int(frame)


def cue(said: Said, moment: Moment | None = None) -> Changes:
    """Return the time of FRAME or CLOCK, for a moment or else for the one that MOMENT names."""
    moment = moment or named_moment(said)
    if frame := said.get("frame") or said.get("nth") or said.get("bare"):
        return [("cue", (moment, _frame(frame), None, None))]
    clock = said.get("mark") or said.get("second") or said["time"]
    seconds = 0.0 if clock in ("0", "zero") else seconds_of(said) or value_of(clock)
    if seconds < 0:
        raise HandfulError("A time in seconds counts from the clip's first frame, so it cannot be less than 0.")
    return [("cue", (moment, None, seconds, None))]


def _both_ends(said: Said) -> Changes:
    if _frame(said["last"]) <= _frame(said["first"]):
        raise HandfulError(f"A step that starts on frame {said['first']} cannot end on frame {said['last']}.")
    return [*cue({"frame": said["first"]}, "start"), *cue({"frame": said["last"]}, "end")]


def pause(said: Said) -> Changes:
    is_short, is_long = said.get("brief") or said.get("briefly"), said.get("long") or said.get("while")
    return [("pause", seconds_of(said) or (SHORT_BEAT if is_short else LONG_BEAT if is_long else BEAT))]


def hesitation(said: Said) -> Changes:
    if percent := said.get("percent"):
        return [("hesitation", value_of(percent) / 100)]
    return [("hesitation", WEAK if said.get("little") else STRONG if said.get("lot") else strength(said))]


def _opens_clause(context: Context) -> bool:
    return not context.clause


def _leads_on(context: Context) -> bool:
    """Return whether a verb of waiting has at most a subject, which the next clause shares."""
    subject = [word for word in context.clause if word not in ("you", "first", "just", "the", "now")]
    is_another = subject and (context.following in SUBJECT_PRONOUNS or known_noun(context.following) == "person")
    is_same = context.following in subject or (context.following in SUBJECT_PRONOUNS and len(context.before) == 1)
    is_alone = all(word in SUBJECT_PRONOUNS or known_noun(word) == "person" for word in subject)
    return is_alone and (is_same or not is_another) and context.following not in CONNECTIVES


def _opens_prompt(context: Context) -> bool:
    return _leads_on(context) and len(context.before) == len(context.clause)


def _is_no_step(context: Context) -> bool:
    """Return whether hesitating is said of a step, and is not all that comes last: "pick it up and hesitate"."""
    is_last = context.previous in ("then", "and") and context.following in CONNECTIVES
    return not is_last and context.previous not in ("not", "without")


def _is_beat(context: Context) -> bool:
    """Return whether a moment's word is no noun of a step, as it is in "hold it by the end on frame 40"."""
    return context.previous not in ("the", "its")


_START, _END = partial(cue, moment="start"), partial(cue, moment="end")
_CUES = (
    Wording(
        "frame frames f",
        rf"(?:(?:from|between|over|on|during) |(?<=^ )|(?<=, ))(?:frames?|f) (?P<first>{NUMERAL}) "
        rf"(?:to|until|till|and|through) (?:(?:frame|f) )?(?P<last>{NUMERAL})",
        _both_ends,
    ),
    Wording(_FRAME_KEYS, rf"{_SO_THAT}(?:{MOMENT}) (?:{ON} |from )?{FRAME}", cue, _is_beat),
    Wording(_CLOCK_KEYS, rf"{_SO_THAT}(?:{MOMENT}) (?:at|by) {CLOCK}", cue, _is_beat),
    Wording(
        "contact start starting end ending done finish land landing arrive arriving off liftoff",
        rf"(?:{MOMENT}) {ON} (?P<bare>[0-9]+)",
        cue,
        lambda context: _is_beat(context) and context.ends_phrase,
    ),
    Wording(
        "releasing letting",
        rf"(?:releasing(?: it)?|letting (?:it )?go) (?:{ON} {FRAME}|at {CLOCK})",
        partial(cue, moment="release"),
        lambda context: context.verb is not None and context.previous not in ("then", "before", "after"),
    ),
    Wording("wait waits", rf"waits? (?:until|till|for) {FRAME}{_BEFORE_NEXT}", _START, _opens_prompt),
    Wording(_FRAME_KEYS, rf"(?:until|till|up to|through|by) {FRAME}", _END),
    Wording(_CLOCK_KEYS, rf"(?:until|till|by) {CLOCK}", _END),
    Wording(_FRAME_KEYS, rf"from {FRAME}(?: on(?:wards?)?(?= (?:$|,)))?", _START),
    Wording(_FRAME_KEYS, rf"{ON} {FRAME}", cue),
    Wording(
        _FRAME_KEYS, FRAME, cue, lambda context: context.previous in ("", ",", "it", "then")
    ),  # not "photo frame 2"
    Wording(_CLOCK_KEYS, rf"at {CLOCK}", cue),
)
_HESITATIONS = (
    Wording(_HESITATE_KEYS, HESITATING + _BEFORE_NEXT, hesitation, _leads_on),
    Wording(_HESITATE_KEYS, rf"(?:but |after )?{HESITATING}(?: (?:at )?first| beforehand)?", hesitation, _is_no_step),
    Wording(
        "hesitant hesitantly hesitatingly tentatively tentative reluctantly uncertainly",
        rf"(?:(?P<percent>{NUMERAL}) percent |{DEGREE})"
        r"(?:hesitant(?:ly)?|hesitatingly|tentative(?:ly)?|reluctantly|uncertainly)",
        hesitation,
    ),
    Wording("hesitation hesitating", r"(?:without|with no|no) (?:any )?hesitati(?:on|ng)", sets("hesitation", 0.0)),
    Wording("hesitation", _HESITATION + "(?: ,)?", hesitation, _opens_clause),
    Wording("hesitation", _HESITATION, hesitation),
)
_PAUSES = (
    Wording(_WAIT_KEYS, rf"after {WAITING}(?: ,)?", pause, _opens_clause),
    Wording(_WAIT_KEYS, rf"after {WAITING}|but (?:pause|wait) first", pause),
    Wording(_WAIT_KEYS, WAITING + _BEFORE_NEXT, pause, _leads_on),
    Wording(_WAIT_KEYS, rf"(?:but )?{WAITING} (?:first|beforehand)", pause),
    Wording("pause beat", rf"(?:(?:takes?|after) )?{A_PAUSE}{_BEFORE_NEXT}", pause, _leads_on),
    Wording("pause", rf"after a pause of {TIME}", pause),
    Wording("pause beat", rf"after {A_PAUSE}", pause),
    Wording("after", rf"after {_SPAN}(?: ,)?", pause, _opens_clause),
    Wording("after", rf"after {_SPAN}", pause, lambda context: context.ends_phrase),
    Wording("later", rf"{_SPAN} later(?: ,)?", pause, _opens_clause),
)
TIME_WORDINGS = (*_CUES, *_HESITATIONS, *_PAUSES)
