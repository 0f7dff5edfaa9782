"""Text that a prompt gives in quotes to be typed, which goes through the grammar as one word that nothing reads."""

from __future__ import annotations

import re

from .words import split_words

_MARK = '"'  # opens the word; no typed word has it
_TYPING = r"\b(?:(?:type?|tpye|input|enter){0}|(?:key|punch){0} in|tap{0} out)\b".format("(?:e?s|[pt]?ed|[pt]?ing)?")
# A single quote ends the text only at the end of a word, so that "it's" stays whole.
_QUOTED = r"\"([^\"]*)\"|\u201c([^\u201d]*)\u201d|(?<!\w)['\u2018`](.*?)['\u2019`](?!\w)"
# Between a verb of typing and its text there is no other clause.
_LEADS_TO_TEXT = re.compile(rf"{_TYPING}(?:(?!\b(?:and|then)\b)[^,.;])*,?\s*$", re.IGNORECASE)
_WRITING = re.compile(r"\bwrit(?:es?|ing)\s*$", re.IGNORECASE)
_ON_KEYS = re.compile(r"\s*(?:on|with) \w+ (?:keyboard|laptop|typewriter|computer)", re.IGNORECASE)


def without_text(prompt: str) -> str:
    """Return a prompt without the text that it has typed."""
    return " ".join(_runs(prompt)[::2])


def _runs(prompt: str) -> list[str]:
    """Return the runs of the prompt's own words, with a typed text between each two."""
    runs: list[str] = []
    start = 0
    for match in re.finditer(_QUOTED, prompt, re.DOTALL):
        before = prompt[start : match.start()]
        is_next = bool(runs) and re.fullmatch(r"[\s,]*(?:and then|and|then)\s*", before) is not None
        is_written = _WRITING.search(before) and _ON_KEYS.match(prompt, match.end())
        if is_next or is_written or _LEADS_TO_TEXT.search(before):
            runs += [" then type " if is_next else before, "".join(filter(None, match.groups()))]
            start = match.end()
    return [*runs, prompt[start:]]


def text_word(text: str) -> str:
    """Return the one word that stands for a text."""
    return _MARK + text.encode("utf-8", "replace").hex()


def text_of(word: str) -> str | None:
    """Return the text that a word stands for. None for any other word."""
    return bytes.fromhex(word[1:]).decode() if word.startswith(_MARK) else None


def words_and_texts(prompt: str) -> list[str]:
    """Return a prompt's words, with one for each text that is typed."""
    return [word for n, run in enumerate(_runs(prompt)) for word in ([text_word(run)] if n % 2 else split_words(run))]
