"""Whether a shot of several props and performers is physically clean, and does its steps in order.

These judges read the meshes and bones that Blender evaluates, the part labels, and the steps that the prompt was
written from. They read nothing that the product planned, detected or checked. Metres, in the world, with Z up.
"""
