"""A seed gives the same result on any number of cores."""

import os
import subprocess
import sys

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

import handful

# Pretending to have more cores lets onnxruntime start all the threads that it would on a larger machine.
SCRIPT = """
import os, sys, handful
os.cpu_count = lambda: 8
for source in ("learned", "scripted"):
    clip = handful.animate(sys.argv[1], "drink", seed=1, source=source)
    handful.save_clip(clip, os.path.join(sys.argv[2], source + ".npz"))
"""
VARIABLES = ("HANDFUL_THREADS", "IGL_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def test_a_clip_is_the_same_to_the_bit_at_any_thread_count(tmp_path, mug_path):
    for threads in ("1", "4"):
        (tmp_path / threads).mkdir()
        environment = os.environ | dict.fromkeys(VARIABLES, threads)
        subprocess.run([sys.executable, "-c", SCRIPT, mug_path, tmp_path / threads], env=environment, check=True)
    for source in ("learned", "scripted"):
        one, many = (handful.load_clip(tmp_path / threads / f"{source}.npz") for threads in ("1", "4"))
        assert np.array_equal(one.hands[0].pose, many.hands[0].pose)
        assert np.array_equal(one.hands[0].wrist_position, many.hands[0].wrist_position)
        assert np.array_equal(one.parts[0].motion, many.parts[0].motion)


def test_the_caller_gets_its_threads_back(mug_path):
    handful.animate(mug_path, "grab it")
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        handful.animate(mug_path, "grab it")
        assert threadpool_info() == before
