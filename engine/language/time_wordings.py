"""The wordings that say when: "on frame 40", "done by 3 seconds", "after a beat", "hesitate first"."""

from __future__ import annotations

from ..errors import HandfulError
from .amounts import NUMERAL, value_of
from .plan import Moment
from .wording import DEGREE, TIME, Changes, Context, Said, Wording, seconds_of, sets, strength
from .words import CONNECTIVES

BEAT = 0.5  # seconds, of "a beat", "a moment" and a pause with no length
LONG_BEAT = 1.5  # of "a long pause" and "a while"
SHORT_BEAT = 0.25  # of "a brief pause"
LAST_FRAME = 1_048_574  # that Blender has

# The words for each moment that cannot be mistaken for a step.
MOMENT_WORDS: dict[Moment, str] = {
    "start": r"start(?:s|ing)?|begin(?:s|ning)?",
    "end": r"(?:be |being |is )?(?:done|finished)|finish(?:es|ing)?|end(?:s|ing)?",
    "contact": r"(?:mak(?:es?|ing) |with |first )?contact",
    "lift": r"lift ?off",
    "arrive": r"arriv(?:es?|ing|al)|get(?:s|ting)? there",
    "land": r"land(?:s|ing)?|touch ?down",
    "regrip": r"re ?grip",
}
MOMENT = "|".join(f"(?P<{moment}>{words})" for moment, words in MOMENT_WORDS.items())
FRAME = rf"(?:(?:frame|f|fr)(?: number)? (?P<frame>{NUMERAL}(?: {NUMERAL}){{0,2}})|the (?P<nth>[0-9]+) (?:st|nd|rd|the) frame)"
CLOCK = rf"(?:the (?P<mark>{NUMERAL}) second mark|second (?P<second>{NUMERAL})|{TIME}(?: in(?= (?:$|,|and |then )))?)"
ON = r"(?:(?:exactly|right) )?(?:on|at|by)(?: exactly)?"
_FRAME_KEYS, _CLOCK_KEYS = "frame f fr", "s sec secs second seconds ms minute"
_SPAN = rf"(?:{TIME}|(?:an? )?(?:(?P<brief>brief|short|little|quick|tiny) |(?P<long>long|good) )?(?:beat|moment|bit|(?P<while>while)))"
_A_PAUSE = rf"(?:an? )?(?:(?P<brief>brief|short|little|quick|tiny|slight) |(?P<long>long) |{TIME} )?(?:pause|beat)"
WAITING = rf"(?:paus(?:es?|ing)|wait(?:s|ing)?)(?: there)?(?: (?:for )?{_SPAN}| (?P<briefly>briefly))?"
HESITATING = (
    rf"{DEGREE}(?:hesitat(?:es?|ing)|falters?)(?: (?P<little>a (?:little )?bit|a little|slightly|briefly)|"
    r" (?P<lot>a lot|for a (?:long )?while)| for a (?:moment|beat|second))?"
)
_BEFORE_NEXT = r"(?: first)?(?: (?:,|and|then|before))+(?! $)"


def named_moment(said: Said) -> Moment | None:
    return next((moment for moment in (*MOMENT_WORDS, "release", "reach") if said.get(moment)), None)  # type: ignore[misc]


def _frame(text: str) -> int:
    frame = value_of(text)
    if frame % 1 or abs(frame) > LAST_FRAME:
        raise HandfulError(f'Handful cannot act on "frame {text}", since a frame is a whole number of the timeline.')
    return int(frame)


def cue(said: Said, moment: Moment | None = None) -> Changes:
    """Return the time of FRAME or CLOCK, for the moment that MOMENT names."""
    moment = moment or named_moment(said)
    if frame := said.get("frame") or said.get("nth") or said.get("bare"):
        return [("cue", (moment, _frame(frame), None, None))]
    clock = said.get("mark") or said.get("second") or said["time"]
    seconds = 0.0 if clock in ("0", "zero") else seconds_of(said) or value_of(clock)
    if seconds < 0:
        raise HandfulError("A time in seconds counts from the clip's first frame, so it cannot be less than 0.")
    return [("cue", (moment, None, seconds, None))]


def _span(said: Said) -> Changes:
    return [*cue({"frame": said["first"]}, "start"), *cue({"frame": said["last"]}, "end")]


def pause(said: Said) -> Changes:
    is_short, is_long = said.get("brief") or said.get("briefly"), said.get("long") or said.get("while")
    return [("pause", seconds_of(said) or (SHORT_BEAT if is_short else LONG_BEAT if is_long else BEAT))]


def hesitation(said: Said) -> Changes:
    if percent := said.get("percent"):
        return [("hesitation", value_of(percent) / 100)]
    return [("hesitation", strength({"weak": said.get("little"), "strong": said.get("lot")} | _given(said)))]


def _given(said: Said) -> Said:
    return {name: words for name, words in said.items() if words}


def _opens_clause(context: Context) -> bool:
    return not context.clause


def _is_alone(context: Context) -> bool:
    """Return whether no object or verb of its own comes before a verb of waiting."""
    return all(
        word in ("he", "she", "they", "you", "first", "just") or word.startswith("person") for word in context.clause
    )


def _is_beat(context: Context) -> bool:
    """Return whether a moment's word is no verb or noun of a step: "land it on frame 40", "by the end on frame 40"."""
    return not context.before or context.before[-1] not in ("the", "its", "it")


_AFTER = rf"after (?:{_SPAN})"
TIME_WORDINGS = (
    Wording(
        "frame frames f",
        rf"(?:from|between|over|on|during) (?:frames?|f) (?P<first>{NUMERAL}) (?:to|until|till|and|through) "
        rf"(?:(?:frame|f) )?(?P<last>{NUMERAL})",
        _span,
    ),
    Wording(_FRAME_KEYS, rf"(?:{MOMENT}) (?:{ON} |from )?{FRAME}", cue, _is_beat),
    Wording(_CLOCK_KEYS, rf"(?:{MOMENT}) (?:at|by) {CLOCK}", cue, _is_beat),
    Wording(
        "contact start starting end ending done finish land landing arrive arriving",
        rf"(?:{MOMENT}) {ON} (?P<bare>[0-9]+)",
        cue,
        lambda context: _is_beat(context) and context.ends_phrase,
    ),
    Wording(_FRAME_KEYS, rf"(?:until|till|up to|through|by) {FRAME}", lambda said: cue(said, "end")),
    Wording(_CLOCK_KEYS, rf"(?:until|till|by) {CLOCK}", lambda said: cue(said, "end")),
    Wording(_FRAME_KEYS, rf"from {FRAME}(?: on(?:wards?)?(?= (?:$|,)))?", lambda said: cue(said, "start")),
    Wording(
        _FRAME_KEYS,
        rf"(?:{ON} )?{FRAME}",
        cue,
        lambda context: not {"before", "after", "to", "around"} & {*context.before[-1:]},
    ),
    Wording(_CLOCK_KEYS, rf"at {CLOCK}", cue),
    Wording("pause pauses pausing wait waits waiting", WAITING + _BEFORE_NEXT, pause, _is_alone),
    Wording("pause pausing wait waiting", rf"(?:but|after) {WAITING}(?: first)?", pause),
    Wording("pause pausing wait waiting", rf"{WAITING} (?:first|beforehand)", pause),
    Wording("pause beat", rf"(?:(?:takes?|after) )?{_A_PAUSE}{_BEFORE_NEXT}", pause, _is_alone),
    Wording("after", rf"{_AFTER}(?: ,)?(?! (?:pause|beat) )", pause, _opens_clause),
    Wording(
        "after",
        rf"after {_A_PAUSE}(?: of (?P<more>[0-9.]+) seconds?)?",
        lambda said: pause(said | ({"time": said["more"], "time_unit": "s"} if said["more"] else {})),
    ),
    Wording("after", _AFTER, pause, lambda context: context.ends_phrase),
    Wording("later", rf"{_SPAN} later(?: ,)?", pause, _opens_clause),
    Wording("hesitate hesitates hesitating falter falters", HESITATING + _BEFORE_NEXT, hesitation, _is_alone),
    Wording(
        "hesitate hesitates hesitating",
        rf"(?:but |after )?{HESITATING}(?: (?:at )?first| beforehand)?",
        hesitation,
        lambda context: (
            not {"then", "and", "not", "without"} & {*context.before[-1:]} or context.following not in CONNECTIVES
        ),
    ),
    Wording(
        "hesitant hesitantly hesitatingly tentatively tentative reluctantly uncertainly",
        rf"(?:(?P<percent>{NUMERAL}) percent |{DEGREE})(?:hesitant(?:ly)?|hesitatingly|tentative(?:ly)?|reluctantly|uncertainly)",
        hesitation,
    ),
    Wording("hesitation", r"(?:without|with no|no) (?:any )?hesitation", sets("hesitation", 0.0)),
    Wording(
        "hesitation",
        r"(?:(?:with|after) )?(?:(?P<little>a (?:little|slight|brief|bit of)|slight|some slight) |(?P<lot>great|much|a lot of|a long) |some |a moment (?:of )?|a )?hesitation",
        hesitation,
    ),
)
