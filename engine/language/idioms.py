"""Set phrases, reworded so that their "and", "to" or "not" is not taken at face value."""

from __future__ import annotations

import re
from collections.abc import Callable

from .tokens import TokenString
from .words import DEFINITE, FUNCTION_WORDS, MARK, PEOPLE

_REST = rf"(?: (?!(?:,|and|then|but|before|after) |{MARK})\S+)*"  # up to the next clause or direction
_END = rf"(?= (?:$|,|{MARK}|and |then |but |before |after ))"
_OUTCOMES = (
    "empty|full|clean|dry|shiny|spotless|smooth|mixed|tight|done|ready|gone|flush|golden|cooked|frothy|fizzy|dissolved|"
    "foams|fizzes|shines|sparkles|gleams|dissolves|thickens|rattles|melts|boils"
)
_SUBJECT = "|".join(("he", "she", "they", *PEOPLE))
_HOLDING = r"(?:holding|gripping|grasping|grabbing|held)"


def _opens_clause(match: re.Match[str]) -> bool:
    return match.string[: match.start()].endswith((" ,", " and"))


def _as_grip(match: re.Match[str]) -> str | None:
    """Return the preposition of "holding it by".

    None if it opens a clause, or if "it" may be what the clause is aimed at.
    """
    clause = re.split(r" (?:,|and|then|as)(?= )", match.string[: match.start()] + " ")[-1].split()
    if not clause or clause[-1] in ("is", "are"):
        return None
    objects = sum(word in DEFINITE or word[0] == "@" for word in clause)
    has_place = not {"into", "in", "with"}.isdisjoint(clause[2:])
    is_aimed = has_place or any(word.startswith(("fill", "stir")) for word in clause)
    return None if objects and is_aimed and {"it", "hand"}.isdisjoint(clause) else match[1]


_COURTESIES = (
    (r"(?<!the )(?:please|pls|plz|kindly|thanks|thank you)|for me(?= $)|if you (?:can|could|would|like)", ""),
    (r"(?:go ahead|try|go) and|(?:nice|good) and|go ahead|(?:would|do) you mind", ""),
    (r"(?:right|well|alright|ok|okay)(?: ,)? so", ""),
    (r"takes? a (?:moment|second|minute) (?:to|and)", ""),
)
_SPELLINGS = (
    (r"(?:an? (?:simple |basic |plain )?)?(?<!the )pick ?up(?= (?:$|,))|(?<!the )(?<!a )pickup", "pick up"),
    (r"(?:(?<=your )|(?<=the ))off ?hand(?= (?:$|and|then|,))", "other hand"),
    (r"off hand", "offhand"),
    (r"(stir|pan) (fry|fries|frying)", r"\1\2"),
    (r"video (games?)", r"video\1"),
    (r"points? and (click\w*)", r"\1"),
    (r"left (click\w*)", r"\1"),
    (r"right (click\w*)", "rightclick"),
    (r"hands? (?:shakes?|shaking)(?= (?:$|,|and |as |a |\w+ly))", "tremble"),
    (r"half(?: of)?(?= (?:the|it|your|his|her) (?!way ))", "some of"),
    (r"counter ?clockwise|anti clockwise", "anticlockwise"),
    (r"(toward|upward)", r"\1s"),
    (r"forwards", "forward"),
    (r"downwards?", "down"),
    (r"(with|using) (?:(?:the|your|his|her|an|a|one) )?(?:index finger|forefinger|finger|fingertip)", r"with a finger"),
    (r"(under|over) (hand|arm)(?= (?:$|throw|toss|,))", r"\1\2"),
    (r"ccw", "anticlockwise"),
    (r"cw", "clockwise"),
    (r"(?:tree|thee|there) (times|seconds)", r"three \1"),
    (r"(?<=[a-z] )(?:too|tow) (times|seconds|hands)", r"two \1"),
    (r"(?:write|rite|wright|fight|might|night|light) (hand|handed)", r"right \1"),
    (r"(?<=your )(?:lift|let|felt) hand|(?<=the )(?:lift|let|felt) hand", "left hand"),
    (r"(their (?:left|right|other)) hands", r"\1 hand"),
    (r"(left|right|other) had", r"\1 hand"),
    (r"(?:booth|bot|bother) hands", "both hands"),
    (r"an? (\w+) or two", r"two \1s"),
    (r"(?:a )?half (?:a )?dozen", "6"),
    (r"put ((?:\S+ ){1,3}?)to (?:good )?(?:use|work)", r"use \1"),
    (r"round(?= (?:the|its|it) )", "around"),
    (r"mid air", "midair"),
    (r"em", "them"),
    (r"er", "it"),
    (r"(?:a|the) ((?:\w+ )?)once over", r"a \1look"),
    (r"(?:one|1|a) ((?:second |minute )?)and a half", r"1.5 \1"),
    *((rf"(?:{word}|{n}) and a half", f"{n}.5") for n, word in enumerate(("two", "three", "four", "five"), 2)),
)
_PACES = (
    (r"in slow (?:motion|mo)|slow? mo|at (?:a )?(?:half|low) speed|at a snail pace|little by little", "slowly"),
    (r"(?:be|being) gentle|bit by bit", "gently"),
    (r"(?:take|taking) (?:your|his|her|their) time|without (?:rushing|hurrying)|(?:in )?no (?:rush|hurry)", "slowly"),
    (r"not (?:too|so|very) (?:fast|quickly|hard)|(?:make|keep) it slow|(?:take it|slow and|nice) easy", "slowly"),
    (r"in a (?:hurry|rush|flash)|(?:at|with) (?:a )?(?:full|high|top|double|great) speed|like (?:crazy|mad)", "fast"),
    (r"(?:twice|double) as fast|be quick(?: about it)?|hurry(?: up)?|make it (?:quick|fast|snappy)", "fast"),
    (r"with (?:great |full |all your )?(?:force|vigou?r|speed|haste|gusto|energy|might|strength)", "forcefully"),
    (r"(?:while )?(?:not to|without|and do not|not) (?:spill|drop)\w*(?: it| any\w*| a drop)?", ""),
)
_DIRECTIONS = (
    (r"(?:the |your )?(?:left (?:hand )?and (?:the |your )?right|right and left) hands?", "both hands"),
    (r"(?<=pick it )up and down", "up then put it down"),
    (r"(?:then (?:back )?|and back )down(?= (?:$|again|,|on))", "then put it down"),
    (r"(?:from )?side to side|left and right", "side-and-side"),
    (r"up and down", "up-and-down"),
    (r"back and forth|to and fro", "back-and-forth"),
    (r"a?round and a?round", "around"),
    (r"(turn\w* (?:\w+ ){1,3}?)(?:over and over|this way and that)", r"\1over in your fingers"),
    (r"over and over|again and again|many times|multiple times|lots of times", "repeatedly"),
    (r"on (?:the )?top of(?! (?:your|his|her) )|atop|on to|upon", "onto"),
    (
        rf"((?:put|set|place|lay|rest|stand|leave|move){_REST}) (?:in|on|at|to|onto) the "
        r"(?:middle|cent(?:re|er)) of",
        r"\1 onto",
    ),
    (r"(?:the )?(?:last|rest)(?: (?:slice|piece|bit|drop))? of", "some of"),
    (r"on (switch|button)", r"power \1"),
    (r"((?:person|friend|guest|someone) )(?:opposite|beside you|in front(?: of (?:you|him|her))?)", r"\1"),
    (r"clear of", "off"),
    (
        r"(?:turn|rotat|roll)\w* ((?:\w+ ){1,3}?)(?:over |a?round |about )?in (?:your|his|her|the) hands?",
        r"turn \1over in your fingers",
    ),
    (r"in to|inside of", "into"),
    (r"next to|alongside|close to(?! your| the (?:face|eye))|to the (?:left|right) of", "beside"),
    (
        r"(?:to )?where (?:it|they|you) (?:was|were|came from|belongs?|started|stood|found it|got it)(?: before)?",
        "back",
    ),
    (r"(?<=hand )(?:that|which) (?:holds|is holding) it", ""),
    (r"back back", "back"),
    (rf"((?:hold|keep)\w*{_REST}) (?:right |just )?where (?:it is|they are)", r"\1 in place"),
    (
        r"(?:that|which)(?: is| are)?(?: sitting| lying| standing)? (?:on|in|beside|by|near|behind)"
        " (?:the|a|your|his|her)"
        rf"(?: (?!(?:{'|'.join(sorted(FUNCTION_WORDS))}) )(?!\w+ly )\S+){{1,2}}",
        "",
    ),
    (r"(?<!it )(?<!is )full of", "of"),
    (r"carry on(?= \w+ing)|for later|after school|(?:freshly|newly)(?= \w+ed )", ""),
)
_LINKS: tuple[tuple[str, str | Callable[[re.Match[str]], str | None]], ...] = (
    (r"after (?:that|which|this)|afterwards?|followed by|finally|lastly|later|(?:and|,) next", "then"),
    (r"(?:when|once) (?:you are |you )?(?:done|finished)", "then"),
    (r"(?:once|when) you(?: have)?", "after"),
    (r"(?:then|and|,) (?:another(?: one)?|again|once more|one more)(?= (?:$|,|and |then ))", "then repeat"),
    (rf"(for (?:\w+ ){{1,2}})to (?:take|have|grab|see){_END}", r"\1"),
    (r"here(?: ,)? take (?:this|it)", "offer it"),
    (rf"in (?:one|a single) (?:go|motion)|in one{_END}", ""),
    (r"(lets?) ((?:the|your|his|her) (?:\w+ ){1,2})go", r"\1 go of \2"),
    (r"(?:let|have) (the (?:other|left|right) hand) take (it|the \w+)(?: over)?", r"take \2 with \1"),
    (rf"(?<!your )(?<!his )(?<!her )(?<!both )(?<!the )hands off{_END}", "let go"),
    (rf"(?:before (?:bed|work|school)|after (?:breakfast|lunch|dinner)|(?:, )?nothing fancy){_END}", ""),
    (r"(?:an? )?(\w+ing) (?:animation|clip|motion)", r"\1"),
    (r"hand to hand (transfer|pass|swap|switch)", "switch hands"),
    (r"here to", "toast to"),
    (r"whilst|at the same time as", "while"),
    (
        rf"(?:just )?as(?= (?:you|{_SUBJECT}) (?!(?:can|could|would|were|are|do|does|did) ))",
        "while",
    ),
    (
        rf"({_SUBJECT}) (?:, )?meanwhile(?: ,)?(?= \w+s )",
        lambda match: f"meanwhile {match[1]}" if _opens_clause(match) else None,
    ),
    (r"(?:and |, )?(?:meanwhile|in the meantime)(?: ,)?(?! $)", "and meanwhile"),
    (r"(?:all |both )?at the same time", "simultaneously"),
    (r"(?:and|,) simultaneously(?: ,)?(?! (?:$|then |, ))", "and meanwhile"),
    (r"(?:(?<=then )|(?<=^ ))simultaneously ,", "simultaneously"),
    (r"(his|her|their|your) own", r"\1"),
    (r"in order to|so as to|so (?:that )?you can|as (?:if|though)(?: (?:you|to|about|were|are|was))*", "to"),
    (r"(?:like|as) you(?: (?:were|are|would))?(?= \w+ing)", "to"),
    (
        r"(?:, )?(?:without|(?:but |and )?(?:do )?not) (?:moving|move|lifting|lift|raising|raise|picking|pick)"
        r"(?: it| them)?(?: up)?(?= (?:$|,|~|and|then|with|by|for))"
        r"|(?:, )?but (?:leave|keep) it (?:back|there|in place|where it is)",
        "unmoved",
    ),
    (rf"(?<=\S )(?:, )?(?:while )?{_HOLDING}(?: it| them)? (by|with|in|at)", _as_grip),
    (rf"(?:,|while) {_HOLDING} (the|its) (handle|rim|stem|neck|base)", r"by \1 \2"),
    (rf"(?<!to )(?:see|check|find out) (?:what|how|whether|if){_REST}", "inspect it"),
    # What follows these is a reason or an outcome, and nothing for the hands to do.
    (
        rf"(?:until|till)(?: (?:it|its|they|(?:the|your|his|her) \w+))?(?: (?:is|are|gets?))?(?: (?:all|nearly))?"
        rf" (?:(?:{_OUTCOMES}){_END}|(?:resting|rests)(?= on ))",
        "",
    ),
    (rf"so (?:that )?(?:\w+ ){{1,2}}(?:can|could) (?:see|read|reach|take|have)(?: it| them| the \w+)?{_END}", ""),
    (rf"(?:because|since) (?:he|she|they|it|its|you|i|the|his|her|their|your){_REST}", ""),
    (rf"to (?:see|hear|guess) (?:if|whether|what|how){_REST}", ""),
)


def reword_paces(words: list[str]) -> list[str]:
    """Return the words with each set phrase for a pace as an adverb."""
    prompt = TokenString(words)
    for pattern, wording in _PACES:
        prompt.cut(pattern, wording)
    return prompt.words


def reword_idioms(words: list[str]) -> list[str]:
    prompt = TokenString(words)
    for pattern, wording in (*_COURTESIES, *_SPELLINGS, *_PACES, *_DIRECTIONS, *_LINKS):
        prompt.cut(pattern, wording)
    return prompt.words
