"""The wordings that only a note has, most of which go on from what its step is like: "less angry", "5 frames later"."""

from __future__ import annotations

from functools import cache, partial
from typing import get_args

from .amounts import NUMERAL, value_of
from .directions import DECIMALS, Changes
from .examples import examples
from .grasp_wordings import COMING, DIGIT_KEYS, DIGITS, FROM, GRIP_NAMES, grip, named_digits, quarter
from .mood_wordings import manner_of, mood_keys, mood_pattern
from .place_wordings import AXES
from .plan import NAMED_GRIPS, PARTS, Moment, Way
from .time_wordings import A_PAUSE, CLOCK, FRAME, HESITATING, MOMENT, ON, WAITING, cue, hesitation, named_moment, pause
from .wording import (
    DEGREE,
    LENGTH,
    OWNER,
    PLAIN,
    STRONG,
    TIME,
    WEAK,
    Said,
    Wording,
    amount_of,
    any_of,
    metres_of,
    seconds_of,
    sets,
    size,
)

_DELAYS = {WEAK: 2 / 24, PLAIN: 6 / 24, STRONG: 12 / 24}  # seconds, of "a bit later", "later" and "much later"
# Verbs that name a moment. With an object they could be a step of their own.
_VERBS: dict[Moment, str] = {
    "contact": r"(?:grab|grasp|take|catch|touch|hit|press)(?: it)?|pick (?:it )?up",
    "lift": r"lift(?: it)?",
    "land": r"(?:put|set) (?:it )?down|land it",
    "release": r"(?:throw|drop|toss)(?: it)?",
}
_MOMENT = (
    rf"(?:(?:the )?(?:{MOMENT}|(?P<release>let(?:s|ting)? (?:it )?go|releas(?:es?|ing)(?: it)?)|(?P<reach>reach))"
    rf"|(?P<verb>{any_of({f'to_{moment}': words for moment, words in _VERBS.items()})}))"
    r"(?: (?:should |needs to |must |has to )?(?:be|is|happens?|comes?))?"
)
_TOO = rf"{DEGREE}(?:too|not (?:so|as|that|too|quite so))"
_ENDS = r"(?= (?:$|,|and |please ))"
_OPENS = r"(?:(?<=^ )|(?<= , )|(?<= and ))"
_ASIDE = rf"(?:(?:over )?to(?:wards?)? {OWNER})?"
_WAYS = any_of(
    {
        "left": rf"{_ASIDE}left(?:wards?)?(?! (?:hand|handed|arm|side) )",
        "right": rf"{_ASIDE}right(?:wards?)?(?! (?:hand|handed|arm|side|away|now) )",
        "up": "up(?:wards?)?(?! to )",
        "down": "down(?:wards?)?(?! to )",
        "away": "away(?: from (?:you|her|him|yourself))?|forwards?",
        "nearer": "towards? (?:you|her|him|yourself|herself|himself|me|the performer)|backwards?",
        "anticlockwise": "anti ?clockwise|counter ?clockwise|ccw",
        "clockwise": "clockwise|cw",
    }
)
_WAY_KEYS = (
    "left right up down upwards downwards away forward forwards towards toward backwards clockwise anticlockwise "
    "counterclockwise cw ccw"
)
_REMEDIES = {"high": "down", "low": "up", "close": "away", "near": "away", "far": "nearer", "far away": "nearer"}
_REMEDIES |= {"far left": "right", "far to the left": "right", "far right": "left", "far to the right": "left"}
_COMPARATIVES = {"angrier": "angry", "madder": "angry", "drunker": "drunk", "tipsier": "drunk", "lazier": "casual"}
_COMPARATIVES |= {"sleepier": "tired", "wearier": "tired"}
_OPENING = r"(?:(?:open|turn|tilt|tip|push|pull|slide|close|move|rotate|throw|toss)(?: it)? )?"
_TAKING = r"(?P<verb>(?:hold|grab|take|grip|grasp|lift) it |pick it up )"


def _sign(said: Said) -> int:
    """Return 1 for more of something, and -1 for less."""
    return 1 if said.get("more") or said.get("again") else -1


def _moment(said: Said) -> Moment | None:
    return next((moment for moment in _VERBS if said.get(f"to_{moment}")), named_moment(said))


def _delayed(said: Said) -> Changes:
    delay = round(_sign(said) * (seconds_of(said) or _DELAYS[size(said)]), DECIMALS)
    return [("cue", (_moment(said), None, None, delay))]


def _paced(said: Said) -> Changes:
    if said["percent"]:
        return [("times the pace", 1 + _sign(said) * value_of(said["percent"]) / 100)]
    return [("quicker", (_sign(said), size(said)))]


def _further(said: Said) -> Changes:
    degrees = amount_of(said["degrees"]) if said["degrees"] else None
    return [("further", (_sign(said), size(said), metres_of(said), degrees, "wide" in said["word"]))]


def _way(said: Said) -> Changes:
    return [("way", (way, metres_of(said), size(said))) for way in get_args(Way) if said[way]]


def _on_the_prop(said: Said) -> Changes:
    return [("finger", (digit, None)) for digit in named_digits(said)]


def _times() -> tuple[Wording, ...]:
    return (
        Wording(
            "frame f fr on at by",
            rf"{_MOMENT} (?:(?:{ON} )?{FRAME}|(?:at|by) {CLOCK}|{ON} (?P<bare>[0-9]+))",
            lambda said: cue(said, _moment(said)),
        ),
        Wording("on", rf"on (?P<bare>[0-9]+){_ENDS}", cue),
        Wording(
            "later earlier sooner late early soon",
            rf"(?:{_MOMENT} )?(?:{TIME} |{DEGREE})(?:(?P<more>later|too (?:early|soon))|earlier|sooner|too late)",
            _delayed,
        ),
        Wording("hold", rf"hold(?: it)?(?: there)? (?:until|till|to) {FRAME}", partial(cue, moment="end")),
    )


def _waits() -> tuple[Wording, ...]:
    first = r"(?: first| beforehand| before(?: it| that| (?:grabbing|taking|touching)(?: it)?)?)?"
    return (
        Wording("pause wait", r"(?:no|without(?: a| the)?|(?:do )?not) (?:pause|wait)", sets("pause", 0.0)),
        Wording(
            "pause wait",
            rf"(?:an? )?{DEGREE}(?:(?:(?P<more>longer)|shorter) pause|(?:pause|wait) (?:(?P<again>longer)|less))",
            lambda said: [("longer pause", (_sign(said), size(said)))],
        ),
        Wording("pause pauses wait waits", rf"(?:{_OPENS}|(?<=he )){WAITING}{first}{_ENDS}", pause),
        Wording("pause beat", rf"{_OPENS}{A_PAUSE}{first}{_ENDS}", pause),
        Wording("hesitate hesitant", r"(?:do )?not hesita(?:te|nt)", sets("hesitation", 0.0)),
        Wording(
            "hesitate hesitation hesitant hesitantly",
            rf"{DEGREE}(?:(?:(?P<more>more)|less|not so|too) hesita(?:tion|nt|ntly)"
            r"|hesitate (?:(?P<again>more|longer)|less))",
            lambda said: [("more hesitation", _sign(said) * size(said))],
        ),
        Wording("hesitate hesitates", HESITATING + first, hesitation),
    )


def _lengths() -> tuple[Wording, ...]:
    return (
        Wording(
            "longer shorter long short",
            rf"(?<!no )(?:(?:hold|stay)(?: it| there)? )?(?:for )?(?:{TIME} |{DEGREE})"
            r"(?:(?P<more>longer|too short)|shorter|(?:too|less|not so|not as) long)",
            lambda said: [("longer", (_sign(said), size(said), seconds_of(said)))],
        ),
        Wording(
            "hold",
            rf"(?:(?P<verb>hold it)|hold)(?: there)?(?: for)? {TIME}",
            lambda said: [("length", seconds_of(said))],
        ),
        Wording(
            "more fewer less extra",
            rf"(?P<number>once|{NUMERAL}) (?:times? )?(?:(?P<more>more|extra)|fewer|less)(?: times?)?{_ENDS}",
            lambda said: [("more times", _sign(said) * (1 if said["number"] == "once" else value_of(said["number"])))],
        ),
    )


def _paces() -> tuple[Wording, ...]:
    less = r"(?:too|less|not (?:so|as|that|too))"
    return (
        Wording(
            "slower faster quicker snappier slow slowly fast quick quickly",
            rf"(?:(?P<percent>{NUMERAL}) percent |{DEGREE})(?:slower|more slowly|{less} (?:fast|quick|quickly)"
            rf"|(?P<more>faster|quicker|snappier|more quickly|{less} slow(?:ly)?))",
            _paced,
        ),
        Wording("twice", "twice as fast", sets("times the pace", 2.0)),
        Wording("twice half", "twice as slow|half as fast", sets("times the pace", 0.5)),
        Wording("half motion", r"(?:at )?half (?:speed|pace)|(?:in )?slow motion", sets("pace", 0.5)),
        Wording("double", r"(?:at )?double (?:speed|pace)", sets("pace", 2.0)),
        Wording(
            "speed pace",
            r"(?:at )?(?:a |(?<!times )the )?(?<!the )(?:normal|usual|regular) (?:speed|pace)",
            sets("pace", 1.0),
        ),
    )


def _moods() -> tuple[Wording, ...]:
    mood, keys = mood_pattern(with_nouns=True), mood_keys()
    return (
        Wording(
            "normally normal neutral neutrally mood",
            r"(?:back to |as )?(?:normal(?:ly)?|neutral(?:ly)?)(?! (?:grip|speed|pace) )|no mood",
            sets("normal", True),
        ),
        Wording(keys, rf"{_TOO} {mood}", lambda said: [("half the manner", manner_of(said["mood"])[0])]),
        Wording(
            keys,
            rf"(?:not|no longer|no|without) {mood}(?: any ?more| at all)?",
            lambda said: [("manner", (manner_of(said["mood"])[0], 0.0))],
        ),
        Wording(
            keys,
            rf"{DEGREE}(?:(?P<more>more)|less) {mood}",
            lambda said: [("more manner", (manner_of(said["mood"])[0], _sign(said) * size(said)))],
        ),
        Wording("sober", "sober", sets("manner", ("drunk", 0.0))),
        Wording(
            " ".join(_COMPARATIVES),
            rf"{DEGREE}(?P<word>{'|'.join(_COMPARATIVES)})",
            lambda said: [("more manner", (_COMPARATIVES[said["word"]], size(said)))],
        ),
        Wording(
            "look looking eyes watch watching",
            r"(?<!without )(?<!not )(?<!while )(?:(?:while )?(?:looking at|watching) it|(?P<verb>(?:look at|watch) it)"
            rf"|(?:keep )?{OWNER}eyes on it)",
            sets("looks", True),
        ),
    )


def _grasps() -> tuple[Wording, ...]:
    parts = sorted((words for words, part in examples("parts").items() if part in PARTS), key=len, reverse=True)
    return (
        Wording(
            "by",
            rf"{_TAKING}?by (?:the|its) (?P<part>{'|'.join(parts)})",
            lambda said: [("part", examples("parts")[said["part"]])],
        ),
        Wording("pinch", r"(?<!a )(?<!key )(?<!lateral )pinch(?: it)?(?! (?:grip|grasp) )", sets("grip", "pinch")),
        Wording("grip", rf"(?:(?:with|in|use) )?{OWNER}(?:normal|usual|default|any|regular) grip", sets("grip", None)),
        Wording(" ".join(NAMED_GRIPS), rf"{_OPENS}(?:just )?{OWNER}(?:{GRIP_NAMES}){_ENDS}", grip),
        Wording("hand", rf"{_OPENS}(?:just |only )?one hand{_ENDS}", sets("one hand", True)),
        Wording("wrong", r"(?:the )?wrong hand", sets("which hand", "other")),
        Wording(DIGIT_KEYS, rf"(?:no|not) {DIGITS}(?: out| up)?", _on_the_prop),
        Wording(
            DIGIT_KEYS, rf"(?<!curl )(?<!tuck ){DIGITS} (?:back(?: in| on| down)?|in|down|on it){_ENDS}", _on_the_prop
        ),
        Wording("fingers", r"(?:with )?all (?:the |five )?fingers(?: on(?: it)?)?", sets("fingers", ())),
        Wording(
            "index forefinger",
            rf"(?:with|use|using) {OWNER}(?:index(?: finger)?|forefinger){_ENDS}(?! and (?:the )?thumb)",
            sets("digit", "index"),
        ),
        Wording("from", rf"(?:{COMING} )?from the other side", sets("other side", True)),
        Wording("from", rf"(?:{COMING} |(?:reach|go)(?: in)? |{_TAKING})?{FROM}(?! to )", quarter),
    )


def _travels() -> tuple[Wording, ...]:
    remedies = "|".join(sorted(_REMEDIES, key=len, reverse=True))
    return (
        Wording(
            "high low close near far",
            rf"{_TOO} (?P<word>{remedies})",
            lambda said: [("offset", (*AXES[_REMEDIES[said["word"]]], None, size(said)))],
        ),
        Wording(
            "open",
            rf"(?:to )?(?P<percent>{NUMERAL}) percent open",
            lambda said: [("share open", round(value_of(said["percent"]) / 100, 3))],
        ),
        Wording(
            "on off",
            r"(?<=^ )(?:(?P<on>on)|off)(?= (?:$|,|with ))",
            lambda said: [("switched", bool(said["on"]))],
        ),
        Wording(
            "way direction",
            r"(?:the )?(?:other|opposite|wrong) (?:way|direction)(?<!looking the other way)",
            sets("other way", True),
        ),
        Wording(
            "wider further farther more less wide much",
            rf"{_OPENING}(?:{LENGTH} |(?P<degrees>{NUMERAL}) degrees? |{DEGREE})"
            rf"(?P<word>(?P<more>wider|further|farther|more)|less(?: wide)?|(?:not so|too) (?:wide|much))"
            rf"(?: open)?{_ENDS}",
            _further,
        ),
        Wording(
            _WAY_KEYS,
            rf"(?:{_OPENS}|(?<= degrees ))(?:{LENGTH} |{DEGREE})(?:{_WAYS})",
            _way,
        ),
    )


@cache
def note_wordings() -> tuple[Wording, ...]:
    """Return the wordings in the order in which they are tried, before those that prompts have too."""
    return (*_times(), *_waits(), *_lengths(), *_paces(), *_moods(), *_grasps(), *_travels())
