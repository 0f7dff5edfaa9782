"""BERT's WordPiece tokeniser, for words that are already lower case and free of punctuation.

The `tokenizers` wheel does the same, but would bring a hub client and an HTTP stack into the zip.
"""

from __future__ import annotations

from collections.abc import Mapping


def word_pieces(word: str, vocabulary: Mapping[str, int]) -> list[int]:
    """Return the ids of the longest known pieces that spell a word, from left to right."""
    pieces: list[int] = []
    start = 0
    while start < len(word):
        prefix = "##" if start else ""
        end = next((end for end in range(len(word), start, -1) if prefix + word[start:end] in vocabulary), None)
        if end is None:
            return [vocabulary["[UNK]"]]
        pieces.append(vocabulary[prefix + word[start:end]])
        start = end
    return pieces
