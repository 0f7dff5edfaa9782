"""Inverse kinematics: one batched optimiser, and the tasks and limits from which problems are built."""
