"""Render the README's animated picture, in which the bundled body drinks from the sample mug.

    python tools/hero.py [--seed N] [--draft] [-o FILE]

It needs bpy and Pillow, and `import handful` must work. It takes a few minutes, and a draft some seconds.
"""

from __future__ import annotations

import argparse
from pathlib import Path

from PIL import Image

from handful.addon import preview
from handful.addon.preview.camera import aim
from handful.addon.preview.encode import render
from handful.cli.blender_shot import animate_file
from handful.cli.console import reserve_stdout
from handful.engine.formats import Convention
from handful.engine.request import Request

ROOT = Path(__file__).parents[1]
PROMPT = "drink from the mug, then put it down"
SIZE, STEP, SAMPLES, QUALITY, MOST_BYTES = (450, 480), 2, 4, 82, 1_500_000
AZIMUTH, ELEVATION = 38, 8  # degrees. From the free arm's side, the mug does not hide the face
FIRST_PAUSE, LAST_PAUSE = 400, 600  # milliseconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--draft", action="store_true", help="render with Workbench")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "docs" / "images" / "hero.webp")
    options, output = parser.parse_args(), reserve_stdout(verbose=False)
    request = Request(PROMPT, options.seed, hand="right")
    shot = animate_file(ROOT / "examples" / "mug.glb", request, Convention(), (), None, None, bodies=True)
    preview.dress(shot, options.draft, SAMPLES)
    aim(shot, preview.View(AZIMUTH, ELEVATION), shot.all_points(), SIZE)
    first, *rest = (Image.fromarray(render(shot, frame)) for frame in range(0, shot.clip.frame_count, STEP))
    durations = [FIRST_PAUSE, *[round(1000 * STEP / request.fps)] * (len(rest) - 1), LAST_PAUSE]
    for quality in range(QUALITY, 0, -10):
        first.save(options.output, save_all=True, append_images=rest, duration=durations, loop=0, quality=quality)
        if options.output.stat().st_size <= MOST_BYTES:
            break
    print(f"{options.output}: {options.output.stat().st_size // 1000} kB", file=output, flush=True)


if __name__ == "__main__":
    main()
