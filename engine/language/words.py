"""Text as a list of plain words, and the closed classes of English that the grammar leans on."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

MOST_LISTED = 8  # names in a message


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


POSSESSIVES = word_set("my your his her its their our")
APOSTROPHE_S = "'s"
MARK = "~"  # opens the one word that stands for a direction; no typed word has it
# Tokens for the performers that a prompt names, and for their possessives. No typed word has letters and digits.
PEOPLE = tuple(f"person{number}" for number in range(12))
OWNERS = frozenset(person + APOSTROPHE_S for person in PEOPLE)
SUBJECT_PRONOUNS = word_set("he she they")
DEFINITE = POSSESSIVES | OWNERS | word_set("the this that these those")
DETERMINERS = DEFINITE | word_set("a an some another any each every all both several")
PRONOUNS = word_set("it them this that these those something itself")
PREPOSITIONS = word_set(
    "with using from of to towards into onto in on inside at by for over above under below beneath underneath behind "
    "beside near between through across against around off out like as along past upon via"
)
PARTICLES = word_set("up down back away aside apart together forward upwards ahead there here")
# Words that say how the prop ends up, as in "hold it steady". Before a noun they only describe it.
STATES = word_set(
    "open clean still steady high higher aloft overhead upright level flat straight close closer tight loose free "
    "clear alone raised lifted held suspended motionless upside round about back-and-forth clockwise anticlockwise far "
    "home up-and-down side-and-side shut closed"
)
CONNECTIVES = word_set(", and then but before after while or until so because when if unless")
NEGATIONS = word_set("not no never without cannot neither nor avoid refrain")
DIRECTIONS = word_set("left right front side behind middle centre center edge corner frame beat cue loop")
QUESTIONS = word_set("how what why who where which")
FUNCTION_WORDS = DETERMINERS | PRONOUNS | PREPOSITIONS | PARTICLES | STATES | CONNECTIVES | NEGATIONS
NOT_VERBS = FUNCTION_WORDS - {"open", "clean", "close", "shut", "closed"}

IRREGULAR_VERBS = dict(
    pair.split(":")
    for pair in word_set(
        "took:take taken:take held:hold drank:drink lit:light ate:eat eaten:eat gave:give given:give shook:shake "
        "wrote:write written:write wore:wear worn:wear threw:throw thrown:throw brought:bring laid:lay "
        "kept:keep got:get made:make drew:draw struck:strike swung:swing has:have had:have bitten:bite drove:drive "
        "caught:catch slid:slide shot:shoot flung:fling swept:sweep rang:ring leant:lean felt:feel spun:spin wound:wind"
    )
)
IRREGULAR_NOUNS = {"knives": "knife", "shelves": "shelf", "mice": "mouse", "loaves": "loaf", "children": "child"}


# What may open a sentence and belong to the clause after its comma: "On frame 40, put it down".
_FRONTED = r"(?:(?:on|at|by|from|starting|without) [^,;\n]{1,30}|(?:very )?\w+ly)"
_NEXT_CLAUSE = r"(?!(?:and|then|please|with|by|from|to|on|in|at|for|left|right|both|twice|\w+ly|\d+)\b)\w"


def _unaccented(text: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))


def split_words(text: str) -> list[str]:
    """Lower-case words, numbers, emoji and "'s". A mark that might end a clause becomes a comma; others are dropped."""
    text = re.sub("[\u2018\u2019`]", "'", _unaccented(text).casefold()).replace("\u00d7", " x ")
    text = re.sub(r"\b(?:do|does|did|ca|wo|should|must|is)n'?t\b", " not ", text)
    text = re.sub(r"'(?:d|ll|ve|re|m)\b", "", text.replace("it's", "its"))
    text = re.sub(r"(?<=\ws)'(?= [a-z])", APOSTROPHE_S, text) if text.count("'") == 1 else text  # James' mug
    text = re.sub(r"[.;!?\n]\s*(?=(?:while|whilst|as|before|after)\b)", " then ", text)  # which opens a sentence
    text = re.sub(rf"[.;!?\n]\s+(?={_FRONTED},\s*{_NEXT_CLAUSE})", " then ", text)
    text = text.replace("\u00b0", " degrees ").replace("%", " percent ").replace("\u2044", "/")
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)  # 1,000
    text = re.sub(r"(?<=\d)[-\u2013](?=\d)", " to ", re.sub(r"(?<=\d),(?=\d)", ".", text))  # 2-3 and 1,5
    text = re.sub(r"\b(?:(\d) )?(\d)/([1-9])\b", lambda m: f"{int(m[1] or 0) + int(m[2]) / int(m[3]):.3f}", text)
    text = re.sub(r"[&+]", " and ", re.sub(r"\bw/(?!o)", "with ", text))
    text = re.sub(r"(?:^|(?<=[\s,;]))\d[.)](?=\s+[a-z])", ",", text) if re.match(r"\s*1[.)]\s", text) else text
    text = re.sub(r"(?<=[^\W\d])\.(?=\d)", " ", re.sub(r"[-=]+>|\u2192", " then ", text))
    found = re.findall(r"'s\b|(?:(?<![\w-])-)?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)|[^\W\d_]+|[,;.!?\n]|[^\x00-\x7f]", text)
    kept = (word for word in found if word.isascii() or word.isalnum() or unicodedata.category(word[0]) == "So")
    return ["," if word in ";.!?\n" else word for word in kept]


def name_words(name: str) -> list[str]:
    """Return the words of an object's name: "SM_CoffeeMug.001" is sm, coffee, mug and 001."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", _unaccented(name))
    return re.findall(r"[0-9]+|[^\W\d_]+", spaced.casefold())


def noun_forms(word: str) -> Iterator[str]:
    """Yield the word, and what its singular might be."""
    yield word
    if word in IRREGULAR_NOUNS:
        yield IRREGULAR_NOUNS[word]
    for ending, stem in (("s", ""), ("es", ""), ("ies", "y")):
        if word.endswith(ending) and not word.endswith("ss") and len(word) > len(ending) + 1:
            yield word.removesuffix(ending) + stem


def verb_forms(word: str) -> Iterator[str]:
    """Yield the word, and what its bare form might be."""
    yield from noun_forms(word)
    if word in IRREGULAR_VERBS:
        yield IRREGULAR_VERBS[word]
    if match := re.fullmatch(r"(.{2,})(?:ing|ed)", word):
        stem = match[1]
        if stem[-1] == stem[-2] and stem[-1] not in "lsfz":
            yield stem[:-1]
        yield from (stem + "e", stem)
        if stem[-1] == "i":
            yield stem[:-1] + "y"


def same_noun(first: str, second: str) -> bool:
    return not set(noun_forms(first)).isdisjoint(noun_forms(second))


def listed(choices: list[str], last: str = "or") -> str:
    """Choices as a sentence gives them: "a, b or c"."""
    return f" {last} ".join(filter(None, [", ".join(choices[:-1]), *choices[-1:]]))


def shortened(names: list[str]) -> list[str]:
    """Return the first few names, and how many more there are."""
    return names[:MOST_LISTED] + [f"{len(names) - MOST_LISTED} more"] * (len(names) > MOST_LISTED)
