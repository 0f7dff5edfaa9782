"""The bpy module, started as Blender's program is: `blender.py [OPTION ...] --python SCRIPT [--command ...]`.

$BLENDER names the launcher that runs this. On Windows, $BLENDER_RUNTIME may name a msvcp140.dll to force on the
process, as blender.exe does with its own. An import of onnxruntime fails here.
"""

import ctypes
import os
import runpy
import sys

if runtime := os.environ.get("BLENDER_RUNTIME"):
    ctypes.WinDLL(runtime)

import bpy

sys.modules["onnxruntime"] = None
bpy.app.binary_path = os.environ["BLENDER"]
runpy.run_path(sys.argv[sys.argv.index("--python") + 1], run_name="__main__")
