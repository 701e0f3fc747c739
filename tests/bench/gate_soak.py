"""Memory and descriptors over a million frames and 200 reconnections, with crops and snapshots under a cap.

python tests/bench/gate_soak.py [FRAMES [CONNECTIONS]]      Linux only
"""

import http.server
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from lpd.train.render import demo_scene

sys.path.insert(0, str(Path(__file__).parents[1]))
import clips

FRAMES_A_CAR = 1000
WARM_UP = 0.1  # of the run: by then every module is loaded and the folder is at its cap


def census(pid):
    """Resident kB, descriptors and threads."""
    process = Path(f"/proc/{pid}")
    resident = int((process / "smaps_rollup").read_text().split("Rss:")[1].split()[0])
    return resident, len(os.listdir(process / "fd")), len(os.listdir(process / "task"))


def soak(source, folder, event, count):
    """Takes a census at each of `count` such events."""
    command = [sys.executable, "-m", "lpd.detect", source, "--crops", folder / "out", "--snapshots", folder / "out"]
    counts, samples = Counter(), []
    with subprocess.Popen([*command, "--keep", "0.2"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        for line in map(json.loads, process.stdout):
            counts[line.get("event", "error")] += 1
            if line.get("event") == event and WARM_UP < counts[event] / count <= 0.99:
                samples.append(census(process.pid))
            if counts[event] == count:
                process.terminate()
    print(dict(counts))
    for name, values in zip(("resident kB", "descriptors", "threads"), np.array(samples).T):
        print(f"  {name}: first {values[0]}, least {values.min()}, most {values.max()}, last {values[-1]}", flush=True)


def main(frames="1000000", connections="200"):
    pixels, corners = demo_scene(np.random.default_rng(0))
    x, y = np.reshape(corners, (4, 2)).mean(0).astype(int).tolist()
    car = np.array(Image.fromarray(pixels).crop((x - 160, y - 96, x + 160, y + 96)).reduce(2))
    with tempfile.TemporaryDirectory() as name:
        folder, cars, passage = Path(name), int(frames) // FRAMES_A_CAR, list(clips.traffic(car, 1))
        quiet = passage[-10:] * ((FRAMES_A_CAR - len(passage)) // 10)
        loop = clips.write(folder / "loop.ts", passage + quiet, options={"crf": "28"}).read_bytes()
        visit = clips.write(folder / "visit.ts", passage).read_bytes()
        with open(folder / "day.ts", "wb") as day:
            day.writelines([loop] * cars)
        print(f"{frames} frames, {cars} cars")
        soak(folder / "day.ts", folder, "enter", cars)

        class Camera(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                with suppress(ConnectionError):
                    self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + visit)

        with http.server.HTTPServer(("127.0.0.1", 0), Camera) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            print(f"{connections} connections")
            soak(f"http://127.0.0.1:{server.server_port}", folder, "down", int(connections))


if __name__ == "__main__":
    main(*sys.argv[1:])
