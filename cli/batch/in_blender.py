"""`blender --command handful`, which runs the command in a second Blender that has no add-ons.

The commands load factory settings. In the user's own Blender that would disable Handful while it is running.
"""

from __future__ import annotations

import os
import shutil
import signal
import sys
import threading
import time
import traceback
from tempfile import TemporaryDirectory

import bpy

from ...addon.worker.client import WORKER
from ...addon.worker.process import start_command

GRACE = 5.0  # seconds in which a command may tidy up


def run(arguments: list[str]) -> int:
    if arguments[:1] == ["fetch"] and not bpy.app.online_access:
        print("handful: Blender's online access is off, so put --online-mode before --command.", file=sys.stderr)
        return 1
    with TemporaryDirectory(prefix="handful-", ignore_cleanup_errors=True) as scratch:
        process = start_command("cli.batch.in_blender", scratch, arguments)
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the second Blender too
        status = process.wait()
    return status if status >= 0 else 128 - status


def serve(scratch: str, arguments: list[str]) -> None:
    from ..main import main

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=_follow, daemon=True).start()
    try:
        status = main(arguments)
    except SystemExit as stop:  # from --help, or options that make no sense
        status = int(stop.code or 0)
    except Exception:
        traceback.print_exc()
        status = 1
    WORKER.stop()
    sys.stdout.flush()
    sys.stderr.flush()
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(status)


def _follow() -> None:
    """Watch the Blender that started this one. If the first Blender is killed, stop as for Ctrl-C."""
    sys.stdin.read()
    signal.raise_signal(signal.SIGINT)
    time.sleep(GRACE)
    os._exit(1)
