"""The bundled encoder, and the classifiers against the examples that they were fitted to."""

import os
import subprocess
import sys

import pytest

from handful.engine.errors import HandfulError
from handful.engine.language.classifier import classify
from handful.engine.language.encoder import bundled_encoder, embed
from handful.engine.language.examples import examples, known_noun
from handful.engine.language.lexicon import noun_class
from handful.engine.language.nouns import noun_category
from handful.engine.language.plan import ACTIONS, KINDS, PARTS
from handful.engine.language.read import read_prompt
from handful.engine.language.senses import SENSES, USES
from handful.engine.language.sorts import sort_names
from handful.engine.language.wordpiece import word_pieces


def test_word_pieces_are_the_longest_that_fit():
    vocabulary = bundled_encoder().vocabulary
    assert word_pieces("teapot", vocabulary) == [vocabulary["tea"], vocabulary["##pot"]]
    assert word_pieces("\U0001f375", vocabulary) == [vocabulary["[UNK]"]]
    assert (len(vocabulary), vocabulary["[CLS]"]) == (30522, 101)


def test_the_encoder_knows_meaning():
    assert embed("have a sip") @ embed("take a drink") > embed("have a sip") @ embed("have a ship") + 0.15


def test_a_phrase_longer_than_the_model_is_cut_short():
    assert embed("qzx " * 100).shape == (384,)


@pytest.mark.parametrize(("word", "sort"), [("kittens", "thing"), ("vermouth", "liquid"), ("sheriff", "person")])
def test_the_lexicon_gives_the_class_of_a_noun_that_no_example_has(word, sort):
    assert known_noun(word) is None
    assert noun_class(word) == sort


@pytest.mark.parametrize(("noun", "kind"), [("earpiece", "headphones"), ("teaball", "ball")])
def test_a_noun_that_no_example_has_is_read_by_its_meaning(noun, kind):
    assert known_noun(noun) is None
    assert noun_category([noun]) == kind


def test_the_labels_are_those_of_a_plan():
    assert set(examples("actions").values()) == {*ACTIONS - {"clink"}, *SENSES, "unable", "chatter"}
    assert set(examples("nouns").values()) >= KINDS >= USES.keys()
    assert set(examples("parts").values()) == {*PARTS, "none"}


def test_the_classifier_of_nouns_is_up_to_date():
    nouns = dict(list(examples("nouns").items())[::7])
    assert {noun: classify("nouns", noun, 0.5) for noun in nouns} == nouns, "run tools/build_language.py classifiers"


def test_every_third_example_of_an_action_is_read_as_labelled():
    wrong, scene = {}, ["Shelf", "Box", "Bowl", "Tray"]
    for phrase, label in list(examples("actions").items())[::3]:
        if label in SENSES or "anything" in phrase or not sort_names().isdisjoint(phrase.split()):
            continue
        try:
            read = [
                step.action
                for step in read_prompt(phrase, "", scene + ["Wall"] * (label in ("throw", "fire")), pieces=[""]).steps
            ]
        except HandfulError as refusal:
            read = [label] if "put a prop on" in str(refusal) or "one that pours" in str(refusal) else None
        label = "idle" if label == "hold" and phrase.endswith((" in place", " in position")) else label
        if read != ([label, *["catch"] * (label == "throw" and "other hand" in phrase)] if label in ACTIONS else None):
            wrong[phrase] = read
    assert not wrong


def test_reading_leaves_nothing_behind(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    environment |= dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA", "TMPDIR"), str(tmp_path))
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    script = (
        "import os; from handful.engine.language.read import read_prompt; "
        "before = dict(os.environ); read_prompt('take a swig'); assert before == dict(os.environ)"
    )
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    assert not list(tmp_path.iterdir())
