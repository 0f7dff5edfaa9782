"""Directions in the right hand's wrist frame. Mirror X for the left."""

import numpy as np

FINGERWARD = np.array([-1.0, 0.0, 0.0])
PALMWARD = np.array([0.0, -1.0, 0.0])
THUMBWARD = np.array([0.0, 0.0, 1.0])
FIST_AXIS = np.array([-0.52, -0.1, 0.85])  # a handle crosses the palm aslant, and leaves by the thumb
