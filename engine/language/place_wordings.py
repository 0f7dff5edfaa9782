"""The wordings that say where a step happens: "10 cm higher", "a bit closer", "at eye level"."""

from __future__ import annotations

from .plan import Height
from .wording import DEGREE, LENGTH, OWNER, STRONG, Changes, Context, Said, Wording, metres_of, strength
from .words import DETERMINERS, word_set

LEFT, FORWARD, UP = range(3)  # the axes of Step.offset
_YOU = r"(?: (?:to|from) (?:you|yourself|her|him|herself|himself|me|(?:your|his|her|the) body))?"
_FURTHER = r"(?:further|farther|more)"
# The words for each way along each axis.
_WAYS = {
    "up": (UP, 1, rf"higher(?: up)?|{_FURTHER} up"),
    "down": (UP, -1, rf"lower(?: down)?|{_FURTHER} down"),
    "left": (LEFT, 1, rf"{_FURTHER} (?:over )?(?:to(?:wards?)? {OWNER})?left"),
    "right": (LEFT, -1, rf"{_FURTHER} (?:over )?(?:to(?:wards?)? {OWNER})?right"),
    "nearer": (FORWARD, -1, rf"(?:closer|nearer)(?: in)?{_YOU}|{_FURTHER} (?:in|back)"),
    "away": (FORWARD, 1, rf"{_FURTHER} (?:away|out|forwards?){_YOU}"),
}
_HEIGHTS: dict[Height, str] = {
    "waist": r"(?:at|to) (?:waist|hip|belly) (?:height|level)|(?:waist|hip) high",
    "chest": r"(?:at|to) chest (?:height|level)|chest high",
    "shoulder": r"(?:at|to) shoulder (?:height|level)|shoulder high",
    "eyes": rf"(?:at|to) (?:eye|head|face) (?:height|level)|level with {OWNER}eyes|head high",
    "overhead": r"(?:high )?(?:above|over) (?:your|his|her|their|the|my) head|overhead",
}
# Verbs for which a way is that of the prop's travel or of a look, and not where the step happens.
_TRAVELLING = word_set(
    "pull push slide drag shove move bring shift nudge scoot draw tug yank toss throw lob fling hurl chuck look lean "
    "inspect examine aim point swing stab thrust slash fire shoot open close turn twist tilt tip lower flip flick reach"
)
OFFSET = "|".join(f"(?P<{way}>{words})" for way, (_, _, words) in _WAYS.items())


def offset(said: Said) -> Changes:
    axis, sign, _ = next(_WAYS[way] for way in _WAYS if said.get(way))
    return [("offset", (axis, sign, metres_of(said), min(strength(said), STRONG)))]


def _says_where(context: Context) -> bool:
    """Return whether a word such as "lower" is neither a verb, nor said of a noun, nor the way that a prop travels."""
    if not context.before or context.before[-1] in DETERMINERS - {"this", "that"} | {"and", "then"}:
        return False
    is_relative = context.following in ("to", "than", "from", "onto", "into") and not (
        context.clause and context.following == "into"
    )
    return context.ends_phrase and not is_relative and context.verb not in _TRAVELLING


PLACE_WORDINGS = (
    Wording(
        "higher lower closer nearer further farther more",
        rf"(?:{LENGTH} |{DEGREE})(?:{OFFSET})",
        offset,
        _says_where,
    ),
    Wording(
        "height level high head overhead",
        "(?:up )?(?:" + "|".join(f"(?P<{height}>{words})" for height, words in _HEIGHTS.items()) + ")",
        lambda said: [("height", height) for height in _HEIGHTS if said[height]],
        lambda context: (
            context.ends_phrase
            and bool(context.clause or context.before)
            and context.before[-1] not in DETERMINERS | {"from", "by"}
            and context.verb not in ("swing", "slash", "put", "throw", "toss")
        ),
    ),
)
