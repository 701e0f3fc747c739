"""The memory and instructions that emulated Cortex-M processors take on real pictures, after `make check-mcu`.

LPD_DATA=... PYTHONPATH=tests python tests/bench/firmware.py
"""

import os
import subprocess
import tempfile
from pathlib import Path

import footage
import numpy as np
from mcu.emulator import BUILD, PROCESSORS, millions, run
from PIL import Image, ImageOps

SIZE = 640, 480
CAST = footage.Cast(Path(os.environ["LPD_DATA"]) / "val")


def pictures():
    for name in footage.FOLDERS:
        labels = CAST.labels(name)
        for path, _ in labels[:: len(labels) // 2][:2]:
            yield ImageOps.fit(Image.open(path).convert("L"), SIZE)


def queue(seed):
    """Two vehicles drive up, wait and pass, close behind each other. Every frame shows one, and has noise."""
    scene = footage.Scene(np.random.default_rng(seed), CAST)
    scene.add(footage.stopping(0, 0.5))
    scene.add(footage.stopping(1.8, 0.5))
    for time in np.arange(0, scene.seconds, 0.1):
        pixels, boxes = scene.picture(time)
        if not any(box and box[1] < footage.HEIGHT for box in boxes):
            break
        view = ImageOps.fit(Image.fromarray(pixels), SIZE)
        yield (np.array(view) + scene.rng.normal(0, scene.noise, SIZE[::-1])).clip(0, 255).astype(np.uint8)


def costs_of(processor, program, frames):
    with tempfile.TemporaryDirectory() as folder:
        np.array(list(frames)).tofile(Path(folder) / "frames")
        return run(processor, program, folder)[1]


def report(processor, name, ticks):
    each = millions(processor, ticks)
    print(f"{processor}, {name}: mean {each.mean():.2f} M, most {each.max():.1f} M, of {len(each)}", flush=True)


if __name__ == "__main__":
    queues = [list(queue(seed)) for seed in range(3)]
    for processor in PROCESSORS:
        runs = [costs_of(processor, "metered", frames) for frames in queues]
        report(processor, "a frame of a queue", [ticks for costs in runs for ticks in costs["frame"]])
        print(f"{processor}, stack: {max(costs['stack'][0] for costs in runs)} bytes")
        for name, ticks in costs_of(processor, "stages", pictures()).items():
            if name.endswith(("search", "look")):
                report(processor, name, ticks)
            else:
                print(f"{processor}, {name} px: {ticks[0] / 1024:.0f} KB")
        sizes = subprocess.check_output(["arm-none-eabi-size", BUILD / processor / "mcu/firmware"]).split()
        print(f"{processor}, flash: {sum(map(int, sizes[6:8])) / 1024:.0f} KB")
