"""Memory, descriptors and child processes over a million frames of traffic through the command, with crops.

python tests/bench/gate_soak.py [FRAMES]      Linux only; needs ffmpeg
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))
import lanes

RATE, SECONDS, SIZE = 25, 20, (192, 108)
WARM_UP = 0.05  # of the run: by then every module is loaded and the crops are at their cap


def census(pid):
    """Resident kB, descriptors, threads and children."""
    process = Path(f"/proc/{pid}")
    resident = int((process / "smaps_rollup").read_text().split("Rss:")[1].split()[0])
    threads = list((process / "task").iterdir())
    children = sum(len((thread / "children").read_text().split()) for thread in threads)
    return resident, len(os.listdir(process / "fd")), len(threads), children


def main(frames="1000000"):
    rng = np.random.default_rng(0)
    cars = [lanes.Car(rng, lanes.stopping(start, 1)) for start in (1, 10)]
    clip = lanes.Clip(rng, RATE, cars, (2 * SIZE[0], 2 * SIZE[1]), seconds=SECONDS)
    loop = b"".join(b"FRAME\n" + picture[SIZE[1] :, 96:288].tobytes() for _, picture, _ in clip.frames())
    with tempfile.TemporaryDirectory() as folder:
        # One loop on disk, played again and again, so that lpd's own ffmpeg runs throughout.
        Path(folder, "loop.y4m").write_bytes(f"YUV4MPEG2 W{SIZE[0]} H{SIZE[1]} F{RATE}:1 Cmono\n".encode() + loop)
        loops = int(frames) // (RATE * SECONDS)
        Path(folder, "day.mkv").write_text("ffconcat version 1.0\n" + "file loop.y4m\n" * loops)
        command = [sys.executable, "-m", "lpd.detect", f"{folder}/day.mkv", "--events", "--crops", f"{folder}/crops"]
        counts, samples = Counter(), []
        with subprocess.Popen([*command, "--keep", "0.2"], stdout=subprocess.PIPE) as process:
            for line in map(json.loads, process.stdout):
                counts[line.get("event", "error")] += 1
                if line.get("event") == "enter" and WARM_UP < line["time"] / (loops * SECONDS) < 0.99:
                    samples.append(census(process.pid))
        crops = len(os.listdir(f"{folder}/crops"))
    print(f"{loops * RATE * SECONDS} frames, {2 * loops} cars: {dict(counts)}, {crops} crops kept")
    for name, values in zip(("resident kB", "descriptors", "threads", "children"), np.array(samples).T):
        print(f"{name}: first {values[0]}, least {values.min()}, most {values.max()}, last {values[-1]}")
    return process.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
