"""The wordings that only a note has, most of which go on from what its step is like: "less angry", "5 frames later"."""

from __future__ import annotations

from functools import cache

from .amounts import NUMERAL, value_of
from .examples import examples
from .grasp_wordings import DIGIT_KEYS, DIGITS, FROM, named_digits, quarter
from .mood_wordings import manner_of, mood_keys, mood_pattern
from .plan import PARTS, Moment, Way
from .time_wordings import CLOCK, FRAME, HESITATING, MOMENT, ON, WAITING, cue, hesitation, named_moment, pause
from .wording import (
    DEGREE,
    LENGTH,
    OWNER,
    STRONG,
    TIME,
    Changes,
    Said,
    Wording,
    amount_of,
    metres_of,
    seconds_of,
    sets,
    strength,
)

_DELAYS = {0.5: 2 / 24, 1.0: 6 / 24, 1.5: 12 / 24}  # seconds, of "a bit later", "later" and "much later"
_MOMENT = rf"(?:the )?(?:{MOMENT}|(?P<release>let(?:s|ting)? (?:it )?go|releas(?:es?|ing)(?: it)?)|(?P<reach>reach(?:es|ing)?))"
# Verbs that name a moment, and that with their object could be a step of their own.
_VERBS: dict[Moment, str] = {
    "contact": r"(?:grab|grasp|take|catch|touch|hit|press)(?: it)?|pick (?:it )?up",
    "lift": r"lift(?: it)?",
    "land": r"(?:put|set) (?:it )?down|land it",
    "release": r"(?:throw|drop|toss)(?: it)?",
}
_VERB = "|".join(f"(?P<by_{moment}>{words})" for moment, words in _VERBS.items())
_ANY_MOMENT = rf"(?:{_VERB}|{_MOMENT})"
_SHOULD = r"(?: (?:should |needs to |must |has to )?(?:be|is|happens?|comes?))?"
_TOO = rf"{DEGREE}(?:too|not (?:so|as|that|too|quite so))"
_WAYS: dict[Way, str] = {
    "left": rf"(?:(?:over )?to(?:wards?)? {OWNER})?left(?:wards?)?(?! (?:hand|handed|arm|side) )",
    "right": rf"(?:(?:over )?to(?:wards?)? {OWNER})?right(?:wards?)?(?! (?:hand|handed|arm|side|away|now) )",
    "up": "up(?:wards?)?",
    "down": "down(?:wards?)?",
    "away": "away(?: from (?:you|her|him|yourself))?|forwards?",
    "nearer": "towards? (?:you|her|him|yourself|herself|himself|me|the performer)|backwards?",
    "anticlockwise": "anti ?clockwise|counter ?clockwise|ccw",
    "clockwise": "clockwise|cw",
}
_OPPOSITES = {"high": (2, -1), "low": (2, 1), "close": (1, 1), "near": (1, 1), "far": (1, -1)}  # an axis and a way
_GROWING = r"(?:(?:open|turn|tilt|tip|push|pull|slide|close|move|rotate|throw|toss)(?: it)? )?"


def _size(said: Said) -> float:
    return min(strength(said), STRONG)


def _with_verb(said: Said, changes: Changes) -> Changes:
    return [
        *changes,
        *[("verb", True)] * any(said.get(f"by_{moment}", "") and " " in said[f"by_{moment}"] for moment in _VERBS),
    ]


def _moment(said: Said) -> Moment | None:
    return next((moment for moment in _VERBS if said.get(f"by_{moment}")), named_moment(said))


def _timed(said: Said) -> Changes:
    return _with_verb(said, cue(said, _moment(said)))


def _delayed(said: Said) -> Changes:
    sign = 1 if said["later"] else -1
    delay = round(sign * (seconds_of(said) or _DELAYS[_size(said)]), 6)
    return _with_verb(said, [("cue", (_moment(said), None, None, delay))])


def _paced(said: Said) -> Changes:
    sign = -1 if said["slower"] else 1
    if said.get("percent"):
        return [("times the pace", 1 + sign * value_of(said["percent"]) / 100)]
    return [("quicker", (sign, _size(said)))]


def _less_or_more(said: Said) -> Changes:
    return [("more manner", (manner_of(said["mood"])[0], (1 if said["more"] else -1) * _size(said)))]


def _comparative(said: Said) -> Changes:
    manner = {"angrier": "angry", "madder": "angry", "drunker": "drunk", "tipsier": "drunk", "lazier": "casual"}
    return [("more manner", (manner.get(said["word"], "tired"), _size(said)))]


def _part(said: Said) -> Changes:
    return [("part", examples("parts")[said["part"]]), *[("verb", True)] * bool(said["verb"])]


def _way(said: Said) -> Changes:
    return [("way", (next(way for way in _WAYS if said[way]), metres_of(said), _size(said)))]


def _further(said: Said) -> Changes:
    degrees = amount_of(said["degrees"]) if said["degrees"] else None
    sign = -1 if said["less"] else 1
    return [("further", (sign, _size(said), metres_of(said), degrees, bool(said["wide"])))]


def _timing() -> tuple[Wording, ...]:
    later = r"(?:(?P<later>later|too (?:early|soon))|earlier|sooner|too late)"
    return (
        Wording(
            "frame f fr on at by",
            rf"{_ANY_MOMENT}{_SHOULD} (?:(?:{ON} )?{FRAME}|(?:at|by) {CLOCK}|{ON} (?P<bare>[0-9]+))",
            _timed,
        ),
        Wording("on", r"on (?P<bare>[0-9]+)(?! (?:seconds?|times) )", cue),
        Wording(
            "later earlier sooner late early soon",
            rf"(?:{_ANY_MOMENT}{_SHOULD} )?(?:{TIME} |{DEGREE}){later}",
            _delayed,
        ),
        Wording(
            "delay",
            rf"delay(?: it| {_MOMENT})?(?: (?:by )?{TIME})?(?P<later>)",
            lambda said: _delayed(said | {"later": "later"}),
        ),
        Wording(
            "pause wait",
            r"(?:no|without(?: a| the)?|(?:do )?not|(?:lose|remove|drop|cut) the) (?:pause|wait)",
            sets("pause", 0.0),
        ),
        Wording(
            "pause wait",
            rf"(?:an? )?{DEGREE}(?:(?:(?P<more>longer)|shorter) pause|(?:pause|wait) (?:(?P<longer>longer)|less))",
            lambda said: [("longer pause", (1 if said["more"] or said["longer"] else -1, _size(said)))],
        ),
        Wording(
            "pause pauses wait waits",
            rf"(?:add )?(?:a )?{WAITING}(?: first| before(?: it| that|hand)?)?(?= (?:$|,|and ))(?<!after a pause)",
            pause,
        ),
        Wording(
            "hesitate hesitation hesitant",
            r"(?:do )?not hesita(?:te|nt)|(?:lose|remove|drop|cut) the hesitation",
            sets("hesitation", 0.0),
        ),
        Wording(
            "hesitate hesitation hesitant hesitantly",
            rf"{DEGREE}(?:(?:(?P<more>more)|less|not so|too) hesita(?:tion|nt|ntly)|hesitate (?:(?P<longer>more|longer)|less))",
            lambda said: [("more hesitation", (1 if said["more"] or said["longer"] else -1) * _size(said))],
        ),
        Wording(
            "hesitate hesitates",
            rf"{HESITATING} before(?: it| that| (?:grabbing|taking|touching)(?: it)?)?",
            hesitation,
        ),
        Wording(
            "longer shorter long short",
            rf"(?:(?:hold|stay)(?: it| there)? )?(?:for )?(?:{TIME} |{DEGREE})(?:(?P<more>longer|too short)|shorter|less long|(?:too|not so|not as) long)",
            lambda said: [("longer", (1 if said["more"] else -1, _size(said), seconds_of(said)))],
        ),
        Wording(
            "hold",
            rf"hold(?P<verb> it)?(?: there)?(?: for)? {TIME}",
            lambda said: [("length", seconds_of(said)), *[("verb", True)] * bool(said["verb"])],
        ),
        Wording("hold", rf"hold(?: it)?(?: there)? (?:until|till|to) {FRAME}", lambda said: cue(said, "end")),
    )


def _pace() -> tuple[Wording, ...]:
    slower = r"(?P<slower>slower|more slowly|(?:too|not (?:so|as|that|too)) (?:fast|quick|quickly)|less quickly|slow (?:it )?down)"
    faster = r"faster|quicker|snappier|more quickly|(?:too|not (?:so|as|that|too)) slow(?:ly)?|speed (?:it )?up"
    return (
        Wording(
            "slow speed",
            r"(?:(?P<slower>slow)(?: it)? down|speed(?: it)? up) (?:(?P<weak>a (?:little )?bit|a little|a touch|slightly)|(?P<strong>a lot))",
            _paced,
        ),
        Wording(
            "slower faster quicker snappier slow slowly fast quick quickly speed",
            rf"(?:(?P<percent>{NUMERAL}) percent |{DEGREE})(?:{slower}|{faster})",
            _paced,
        ),
        Wording(
            "twice half",
            r"twice as fast|(?P<slow>twice as slow|half as fast)",
            lambda said: [("times the pace", 0.5 if said["slow"] else 2.0)],
        ),
        Wording(
            "speed pace",
            r"(?:at )?(?:(?P<half>half)|double) (?:speed|pace)",
            lambda said: [("pace", 0.5 if said["half"] else 2.0)],
        ),
        Wording("speed pace", r"(?:at )?(?:a |the )?(?:normal|usual|regular) (?:speed|pace)", sets("pace", 1.0)),
        Wording(
            "more again fewer less extra",
            rf"once more|(?P<number>{NUMERAL}) (?:(?:more|extra) times?|times? more|(?P<fewer>(?:fewer|less)(?: times?)?(?= (?:$|,))|times? (?:fewer|less)))|one more(?= (?:$|,))",
            lambda said: [("more times", (-1 if said["fewer"] else 1) * value_of(said["number"] or "1"))],
        ),
    )


def _mood() -> tuple[Wording, ...]:
    mood, keys = f"(?P<mood>{mood_pattern(with_nouns=True)})", mood_keys()
    return (
        Wording(
            "normally normal neutral neutrally plain mood",
            r"(?:back to |as )?(?:normal(?:ly)?|neutral(?:ly)?|plain)(?! (?:grip|speed|pace) )|no mood",
            sets("normal", True),
        ),
        Wording(keys, rf"(?:{_TOO}) {mood}", lambda said: [("half the manner", manner_of(said["mood"])[0])]),
        Wording(
            keys,
            rf"(?:not|no longer|no|without) {mood}(?: any ?more| at all)?",
            lambda said: [("manner", (manner_of(said["mood"])[0], 0.0))],
        ),
        Wording(keys, rf"{DEGREE}(?:(?P<more>more)|less) {mood}", _less_or_more),
        Wording("sober", "sober", sets("manner", ("drunk", 0.0))),
        Wording(
            "angrier madder drunker tipsier lazier sleepier wearier",
            rf"{DEGREE}(?P<word>angrier|madder|drunker|tipsier|lazier|sleepier|wearier)",
            _comparative,
        ),
        Wording(
            "look looking eyes watch watching",
            r"(?<!without )(?<!not )(?:(?:while )?(?:looking at|watching) it|(?P<verb>(?:look at|watch) it)|(?:keep )?(?:your |her |his )?eyes on it)",
            lambda said: [("looks", True), *[("verb", True)] * bool(said["verb"])],
        ),
    )


def _grasp() -> tuple[Wording, ...]:
    parts = "|".join(sorted((words for words, part in examples("parts").items() if part in PARTS), key=len)[::-1])
    return (
        Wording(
            "by",
            rf"(?P<verb>(?:hold|grab|take|grip|grasp|lift) it |pick it up )?by (?:the|its) (?P<part>{parts})",
            _part,
        ),
        Wording("pinch", r"(?<!a )(?<!key )(?<!lateral )pinch(?: it)?(?! (?:grip|grasp) )", sets("grip", "pinch")),
        Wording(
            "grip", r"(?:(?:with|in|use) )?(?:an? |the )?(?:normal|usual|default|any|regular) grip", sets("grip", None)
        ),
        Wording("wrong", r"(?:the )?wrong hand", sets("which hand", "other")),
        Wording(
            DIGIT_KEYS,
            rf"(?:no|not) {DIGITS}(?: out| up)?",
            lambda said: [("finger", (digit, None)) for digit in named_digits(said)],
        ),
        Wording(
            DIGIT_KEYS,
            rf"(?<!curl )(?<!tuck ){DIGITS} (?:back(?: in| on(?: it)?| down)?|in|down|on it)(?= (?:$|,|and ))",
            lambda said: [("finger", (digit, None)) for digit in named_digits(said)],
        ),
        Wording("fingers", r"(?:with )?all (?:the |five )?fingers(?: on(?: it)?)?", sets("fingers", ())),
        Wording(
            "index forefinger",
            rf"(?:with|use|using) {OWNER}(?:index(?: finger)?|forefinger)(?= (?:$|,))",
            sets("digit", "index"),
        ),
        Wording("from", r"(?:come |coming )?from the other side", sets("other side", True)),
        Wording(
            "from",
            rf"(?:com(?:e|ing)(?: in| at it)? |approach(?:ing)?(?: it)? |reach(?: in)? |go in |(?P<verb>(?:grab|take|hold) it |pick it up ))?{FROM}(?! (?:hand|to) )",
            lambda said: [*quarter(said), *[("verb", True)] * bool(said["verb"])],
        ),
    )


def _travel() -> tuple[Wording, ...]:
    ways = "|".join(f"(?P<{way}>{words})" for way, words in _WAYS.items())
    return (
        Wording(
            "high low close near far",
            rf"{_TOO} (?P<word>{'|'.join(_OPPOSITES)})(?! (?:left|right) )(?: away)?",
            lambda said: [("offset", (*_OPPOSITES[said["word"]], None, _size(said)))],
        ),
        Wording(
            "far",
            rf"{DEGREE}too far (?:to the )?(?:(?P<left>left)|right)",
            lambda said: [("offset", (0, -1 if said["left"] else 1, None, _size(said)))],
        ),
        Wording(
            "open",
            rf"(?:to )?(?P<percent>{NUMERAL}) percent open",
            lambda said: [("share open", round(value_of(said["percent"]) / 100, 3))],
        ),
        Wording(
            "on off", r"(?<=^ )(?:(?P<on>on)|off)(?= (?:$|,|with ))", lambda said: [("switched", bool(said["on"]))]
        ),
        Wording(
            "wider further farther more less wide",
            rf"{_GROWING}(?:{LENGTH} |(?P<degrees>{NUMERAL}) degrees? |{DEGREE})"
            r"(?:(?=(?P<wide>wide|less wide|not so wide|too wide))|)(?:wider|further|farther|more|(?P<less>less(?: wide)?|(?:not so|too) (?:wide|much)))"
            r"(?: open)?(?= (?:$|,|and |please ))",
            _further,
        ),
        Wording(
            "left right up down upwards downwards away forward forwards towards toward backwards clockwise anticlockwise counterclockwise cw ccw",
            rf"(?:(?<=^ )|(?<= , )|(?<= and )|(?<= it )|(?<= degrees ))(?:{LENGTH} |{DEGREE})(?:{ways})",
            _way,
        ),
        Wording(
            "hold lift raise",
            r"(?:hold|lift|raise)(?: it)?(?= (?:\S+ ){0,3}(?:higher|lower|closer|further|nearer|level|height) )",
            sets("verb", True),
        ),
    )


@cache
def note_wordings() -> tuple[Wording, ...]:
    """Return the wordings in the order in which they are tried, before those that prompts have too."""
    return (*_timing(), *_pace(), *_mood(), *_grasp(), *_travel())
