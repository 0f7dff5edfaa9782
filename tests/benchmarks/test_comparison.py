"""Pairing two versions' films for a blind judge, and tallying its answers."""

import json

import pytest
from PIL import Image

pytest.importorskip("matplotlib")

from harness.comparison import BANNER, tally, write_pairs

COLOURS = {"before": (255, 0, 0), "after": (0, 0, 255)}


def write_film(folder, version, case, refusal="", scene=0):
    (folder / version).mkdir(exist_ok=True)
    film = {"prompt": "drink", "scene": scene, "refusal": refusal, "fps": 30, "speeds": {"right": [0, 1, 0]}}
    (folder / version / f"{case}.json").write_text(json.dumps(film))
    Image.new("RGB", (500, 10), COLOURS[version]).save(folder / version / f"{case}.png")


def test_the_key_tells_which_strip_is_which(tmp_path):
    for version in COLOURS:
        for case in "abcd":
            write_film(tmp_path, version, case)
    key = write_pairs(tmp_path / "before", tmp_path / "after", tmp_path, seed=0)
    assert sorted(entry["after"] for entry in key.values()) == ["A", "A", "B", "B"]
    for name, entry in key.items():
        first = Image.open(tmp_path / f"{name}.png").getpixel((0, BANNER))
        assert first == COLOURS["after" if entry["after"] == "A" else "before"]


def test_films_of_different_scenes_are_not_paired(tmp_path):
    for scene, version in enumerate(COLOURS):
        write_film(tmp_path, version, "a", scene=scene)
    with pytest.raises(ValueError, match="different scenes"):
        write_pairs(tmp_path / "before", tmp_path / "after", tmp_path, seed=0)


def test_a_tie_a_silence_and_a_refusal_count_against_the_later_version():
    refusals = {"won": [], "lost": [], "tie": [], "silent": [], "new": ["after"], "old": ["before"]}
    key = {name: {"case": name, "after": "B", "refused": refused} for name, refused in refusals.items()}
    assert "1 of 5" in next(tally(key, {"won": "B", "lost": "A", "tie": "SAME", "new": "B"}))
