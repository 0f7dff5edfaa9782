"""The cost of each family of templates, given the classifier's answer."""

from __future__ import annotations

import numpy as np

from ...arrays import Array
from .library import library

# ImageNet's classes, by their numbers, under the families that such things may belong to. It has no scissors and no
# drink can, so those take the classes that look most like them.
CLASSES: dict[str, dict[int, str]] = {
    "mug": {504: "coffee mug", 647: "measuring cup"},
    "mug cup lidded_cup": {968: "cup", 967: "espresso", 969: "eggnog"},
    "cup lidded_cup": {438: "beaker", 441: "beer glass", 463: "bucket", 738: "pot", 855: "thimble"},
    "bowl": {659: "mixing bowl", 666: "mortar", 809: "soup bowl", 925: "consomme", 923: "plate"},
    "wineglass": {572: "goblet", 966: "red wine"},
    "waterbottle": {440: "beer bottle", 907: "wine bottle", 680: "nipple"},
    "waterbottle can": {737: "pop bottle", 898: "water bottle", 585: "hair spray", 503: "cocktail shaker"},
    "flat_bottle waterbottle": {631: "lotion", 838: "sunscreen", 804: "soap dispenser", 711: "perfume"},
    "jar can cylinder": {720: "pill bottle", 773: "saltshaker", 653: "milk can", 686: "oil filter", 427: "barrel"},
    "cylinder": {470: "candle", 629: "lipstick", 700: "paper towel", 999: "toilet tissue", 746: "puck"},
    "pitcher": {725: "pitcher", 899: "water jug", 901: "whiskey jug"},
    "teapot pitcher": {849: "teapot", 505: "coffeepot"},
    "spindle": {883: "vase", 543: "dumbbell", 604: "hourglass"},
    "fryingpan": {567: "frying pan", 909: "wok", 828: "strainer"},
    "hammer axe": {587: "hammer", 596: "hatchet"},
    "knife": {499: "cleaver", 777: "scabbard"},
    "scissors tool knife": {623: "letter opener", 473: "can opener", 512: "corkscrew"},
    "screwdriver": {784: "screwdriver"},
    "pen toothbrush": {418: "ballpoint", 563: "fountain pen", 749: "quill", 845: "syringe", 767: "rubber eraser"},
    "pen screwdriver": {542: "drumstick", 644: "matchstick", 677: "nail", 558: "flute"},
    "spoon tool": {618: "ladle", 813: "spatula", 910: "wooden spoon", 696: "paintbrush", 693: "paddle"},
    "flashlight": {862: "torch", 650: "microphone", 818: "spotlight"},
    "drill": {740: "power drill", 589: "hand blower", 763: "revolver"},
    "camera": {759: "reflex camera", 732: "Polaroid camera"},
    "binoculars": {447: "binoculars"},
    "eyeglasses": {836: "sunglass", 837: "sunglasses"},
    "phone": {487: "cellular telephone", 590: "hand-held computer", 605: "iPod"},
    "handset": {761: "remote control", 528: "dial telephone", 707: "pay-phone", 754: "radio"},
    "phone book": {481: "cassette", 592: "hard disc", 893: "wallet", 662: "modem"},
    "gamecontroller": {613: "joystick"},
    "mouse": {673: "mouse"},
    "ball": {429: "baseball", 522: "croquet ball", 574: "golf ball", 722: "ping-pong ball", 852: "tennis ball"},
    "fruit ball": {948: "Granny Smith", 950: "orange", 951: "lemon", 952: "fig", 957: "pomegranate"},
    "banana": {954: "banana"},
    "fruit": {943: "cucumber", 939: "zucchini", 945: "bell pepper", 949: "strawberry", 933: "burger"},
    "donut": {931: "bagel"},
    "box tin book": {478: "carton", 692: "packet", 709: "pencil box", 519: "crate", 593: "harmonica"},
    "book box": {921: "book jacket", 917: "comic book", 446: "binder", 922: "menu", 549: "envelope"},
    "shoe": {770: "running shoe", 630: "Loafer", 502: "clog", 774: "sandal"},
    "toy": {404: "airliner", 895: "warplane", 908: "wing", 812: "space shuttle", 817: "sports car", 850: "teddy"},
}
LEAST_PROBABILITY = 0.03  # the probability that every family keeps, since the classifier may be wrong
CLASS_WEIGHT = 5.0  # the cost of each e-fold that a family is less likely than the likeliest


def class_costs(probabilities: Array | None) -> Array:
    """Return the (T,) cost of each template for (1000,) ImageNet probabilities; all zero if there are none."""
    shares = np.full(len(library().families), LEAST_PROBABILITY)
    if probabilities is not None:
        for families, classes in CLASSES.items():
            shares += np.isin(library().families, families.split()) * probabilities[list(classes)].sum()
    return CLASS_WEIGHT * np.log(shares.max() / shares)
