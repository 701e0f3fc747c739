"""What Python adds to the core: time for a call, the command's start-up, and memory.

python tests/bench/python_costs.py
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import lpd
from lpd._native import lib
from lpd.detect import _kept_detector
from lpd.frames import image_view
from lpd.train.render import demo_scene

# ru_maxrss would count the pages of this process, from before the exec.
PEAK_MEMORY = """
import runpy, sys
try:
    runpy.run_module("lpd.detect", run_name="__main__")
finally:
    print(next(line for line in open("/proc/self/status") if "VmHWM" in line), file=sys.stderr)
"""


def medians(calls, rounds, clock):
    """The calls take turns, and each is compared with the first in its own round, so that a busy moment cancels."""
    spent = [[] for _ in calls]
    for _ in range(rounds):
        for call, times in zip(calls, spent):
            start = clock()
            call()
            times.append(clock() - start)
    return np.median(spent[0]) + np.median(np.subtract(spent, spent[0]), axis=1)


def time_calls(name, frame):
    # All three calls use lpd.detect's own workspace: where one lies in memory changes the core's time.
    detector = _kept_detector("cascade", threshold=None, min_size=None, max_size=None, read=False, zones=(), allow=None)
    image, _owner = image_view(frame, "bgr")
    handle, plates, count = detector._idle[0]
    calls = [
        partial(lib.lpd_detect, handle, image, plates, count),
        partial(detector.detect, frame, "bgr"),
        partial(lpd.detect, frame, "bgr"),
    ]
    core, kept, plain = (1e6 * seconds for seconds in medians(calls, 500, time.thread_time))
    print(
        f"{name}, {count[0]} plate(s): core {core:.1f} us, Detector.detect {kept - core:+.1f} us, "
        f"lpd.detect {plain - kept:+.1f} us more ({plain / kept - 1:+.1%})"
    )


def children_time():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_command(picture):
    run = partial(subprocess.run, check=True, capture_output=True, text=True)
    commands = [["-c", "import numpy, PIL.Image"], ["-m", "lpd.detect", picture]]
    floor, ours = medians([partial(run, [sys.executable, *command]) for command in commands], 7, children_time)
    print(f"one picture: {1000 * ours:.0f} ms, {ours / floor:.2f}x importing numpy and Pillow ({1000 * floor:.0f} ms)")
    peak = run([sys.executable, "-c", PEAK_MEMORY, *[picture] * 20]).stderr.split()[1]
    print(f"peak resident memory, 20 pictures: {int(peak) * 1024 / 1e6:.1f} MB")


def main():
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # or its idle threads pad both sides of the ratio
    scene = Image.fromarray(demo_scene(np.random.default_rng(0))[0])
    time_calls("1280x720", np.asarray(scene.resize((1280, 720))))
    with tempfile.TemporaryDirectory() as folder:
        scene.resize((1280, 720)).save(Path(folder, "gate.jpg"))
        time_command(Path(folder, "gate.jpg"))


if __name__ == "__main__":
    main()
