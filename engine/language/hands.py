"""The words of a clause that say which hand."""

from __future__ import annotations

import re

from .tokens import TokenString, only

_OWNER = r"(?:(?:only|just) )?(?:(?:the|your|my|his|her|their|a|one) )?(?:(?:own|bare) )?"
_HIS = r"(?:the|your|my|his|her|their)"
_SIDE = r"(?P<side>left|right|other|opposite|free|second|non dominant|dominant)"
_LIMB = r"(?:hand|arm)"
_WITH = r"(?:with|using|use|uses|in|by|between)"
# After a side that stands for a hand, as in "with your left", and not before a noun, as in "with the left fork".
_NO_NOUN = r"(?= (?:$|(?:to|by|for|from|into|on|onto|it|the|one|\w+ly|twice)\b))"
_SIDES = {"left": "left", "non dominant": "left", "right": "right", "dominant": "right"}
_RECEIVER = "to @"  # a stand-in for "to the other hand", which the later patterns leave alone
_SWAPPING = ("switch", "swap", "transfer", "offhand", "chang", "shift")


def _sides(matches: list[re.Match[str]]) -> list[str]:
    return [_SIDES.get(match["side"], "other") for match in matches]


def _take_handover(clause: TokenString) -> tuple[list[str], list[str]]:
    """Return the hands that give and those that receive."""
    clause.cut(r"(?:from )?(?:one )?hand (?:in)?to (?:hand|(?:the other|another)(?: hand| one)?)", _RECEIVER)
    if not clause.opens_with("hold", "cradl", "cup", "lift", "pick"):
        clause.cut(rf"between (?:{_HIS} |both )?(?:two )?hands", _RECEIVER)
    swapping = clause.opens_with(*_SWAPPING)
    handing = swapping or clause.opens_with("pass", "hand")
    givers = clause.cut(
        rf"(?:from )?{_OWNER}(?P<side>left|right) (?:hand )?(?:over )?(?:in)?to {_OWNER}(?:left|right|other)"
        r"(?: hand| one)?",
        lambda match: _RECEIVER if handing or re.search("hand|your", match[0]) else None,
    )
    towards = "to|into|onto|in" if clause.opens_with("put", "plac", "set", "pop", "drop", "lay") else "to|into|onto"
    receivers = clause.cut(rf"(?:{towards}) {_OWNER}{_SIDE} {_LIMB}", _RECEIVER)
    receivers += clause.cut(r"to (?:the|your) (?P<side>other)(?: one)?(?= $)", _RECEIVER)
    if swapping or (handing and re.search(r" from \w+ (?:left|right) hand", clause.text)):
        receivers += clause.cut(rf"to {_OWNER}(?P<side>left|right){_NO_NOUN}", _RECEIVER)
    return _sides(givers), _sides(receivers)


def _mark_hands_as_objects(clause: TokenString) -> None:
    """Join up the words of a hand that is acted on or put somewhere, so that it is not taken for the one that acts.

    As in "raise your left hand" and "other hand on the table".
    """
    hands = rf"(?:{_SIDE} {_LIMB}|both {_LIMB}s)"

    def joined(match: re.Match[str]) -> str | None:
        before = match.string[: match.start()].split()
        brought_in = {"with", "using", "use", "uses", "in", "by", "between", "from", "of"} & set(before[-2:])
        return None if brought_in else "_".join(match[0].split())

    clause.cut(rf"(?<=\S ){_HIS} {hands}(?= (?:$|up|down|high|to|at|\w+ly))", joined)
    clause.cut(rf"(?:(?<=raise )|(?<=raises )|(?<=shake )|(?<=open )|(?<=lower )|(?<=wash )){hands}(?= $)", joined)
    clause.cut(rf"{hands}(?= (?:on|in|at|behind|under|above|near|out|up|down) )", joined)


def _take_actors(clause: TokenString) -> list[str]:
    # In "wrap your left hand around it" the hand is also the verb's object, and has to stay.
    as_object = r"(?= (?:around|round|on|off|away|from|flat|against)\b)" if clause.words[1:2] != ["it"] else "(?!)"
    moves_hand = clause.opens_with("wrap", "put", "plac", "clos", "lay", "rest", "tak", "remov", "pull", "mov", "get")
    sides, both = [], []
    if moves_hand:
        sides += clause.cut(rf"(?<!with)(?<!with )(?<!using ){_HIS} {_SIDE} {_LIMB}{as_object}", "your hand")
        both += clause.cut(
            rf"(?<!with )(?<!using )(?:both|two|(?:both )?(?:your|his|her)) hands{as_object}", "your hand"
        )
    if clause.opens_with("open", "withdraw", "remov") and len(clause.words) == 4:
        sides += clause.cut(rf"{_HIS} {_SIDE} hand", "your hand")
    _mark_hands_as_objects(clause)
    both += clause.cut(
        rf"(?:{_WITH} )?(?:(?:the|your|a) )?(?:both|two|2|double) (?:of )?(?:{_HIS} )?"
        rf"(?:{_LIMB}s|handed(?:ly)?(?: grip)?|hand grip)(?: together)?|bimanual(?:ly)?|with both{_NO_NOUN}"
    )
    sides += clause.cut(rf"(?:{_WITH} )?{_OWNER}(?P<side>left|right) (?:handed(?:ly)?(?: grip)?|hand grip)")
    sides += clause.cut(rf"(?:{_WITH}|from|out of) {_OWNER}{_SIDE} {_LIMB}(?: only)?")
    sides += clause.cut(rf"{_OWNER}{_SIDE} hand(?: only)?(?! side)")
    if not clause.opens_with(*_SWAPPING):  # "swap it with the other one"
        sides += clause.cut(rf"(?:with|using) {_OWNER}(?P<side>left|right|other)(?: one)?{_NO_NOUN}")
    sides += clause.cut(rf"in {_HIS} (?P<side>left|right|other)(?= $)")
    same = clause.cut(rf"(?:with|using|in) {_OWNER}same hand")
    lefties = clause.cut(r"(?<!the )(?:(?:as a |like a )?(?:lefty|leftie|southpaw)|lh)")
    righties = clause.cut(r"(?<!the )(?:(?:as a |like a )?righty|rh)")
    clause.cut(rf"(?:with|using) (?:{_HIS} )?fingers")
    return (
        _sides(sides)
        + ["both"] * len(both)
        + ["left"] * len(lefties)
        + ["right"] * len(righties)
        + ["same"] * len(same)
    )


def take_hands(clause: TokenString) -> tuple[str | None, str | None]:
    """Return the hand that acts and the one that receives: left, right or other, or both for the first."""
    givers, receivers = _take_handover(clause)
    actors = _take_actors(clause)
    clause.cut(_RECEIVER, "to the other hand")
    return only(givers + actors, "hand"), only(receivers, "receiving hand")


def take_one_handed(clause: TokenString) -> bool:
    """Return whether the clause asks for one hand without saying which."""
    one = clause.cut(r"(?:with|using|in) (?:(?:only|just) )?(?:one|1|a single) hand|(?:one|1|single) handed(?:ly)?")
    clause.cut(rf"(?:with|using|in) {_OWNER}(?:either )?hands?|by hand")
    return bool(one)
