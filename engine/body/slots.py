"""The places in a mapping of bones. Saved files hold these names. Importing this loads nothing heavy."""

from ..hand.skeleton import BONES, SIDES

BODY_SLOTS = ("spine", "head")
ARM_SLOTS = ("clavicle", "upper_arm", "forearm", "hand")
SLOTS = (*BODY_SLOTS, *(f"{side}_{slot}" for side in SIDES for slot in (*ARM_SLOTS, *BONES[1:])))
