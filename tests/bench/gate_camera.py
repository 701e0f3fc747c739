"""What a whole camera costs: processor time against bare decoding, memory, and the delay to the relay.

python tests/bench/gate_camera.py      needs LPD_DATA, ffmpeg, mediamtx and Mosquitto
"""

import http.server
import json
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import av
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))
from live.servers import Broker, Camera, Lines

RATE, SECONDS, KEYS = 25, 56, 50
SCENES = {"busy": "fps=25", "idle": "trim=start=4.6,trim=end_frame=1,loop=-1:1,setpts=N/25/TB,fps=25"}
GATE = sys.executable, "-m", "lpd.detect", "--events", "--crops", "crops"
DECIDING = "--allow", "known.csv", "--gate", "front"


def cpu_seconds(*command):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(list(map(str, command)), capture_output=True, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def film(scene, clip):
    """The toll lane as a camera sends it: 720p H.264 at 2 Mbit/s, with a sensor's noise."""
    source = "-stream_loop", 2, "-i", Path(os.environ["LPD_DATA"], "video/toll-lane.mp4")
    encoder = f"-vf {SCENES[scene]},noise=alls=4:allf=t -preset veryfast -profile:v main -bf 0 -g {KEYS} -b:v 2M"
    if not clip.exists():
        cpu_seconds("ffmpeg", *source, *encoder.split(), "-t", SECONDS, clip)


def lines(*command):
    return [json.loads(line) for line in subprocess.check_output(list(map(str, command))).splitlines()]


def write_list(clip):
    """A thousand plates, among them all that can be read in the clip."""
    plates = {line["text"] for line in lines(*GATE, clip, "--read") if line["event"] == "read"}
    letters = np.random.default_rng(0).choice(list("ABCDEFGHJKLMNPRSTUVWXYZ0123456789"), (1000 - len(plates), 7))
    Path("known.csv").write_text("\n".join(["Plate", *plates, *map("".join, letters), ""]))


def cost(scene, clip):
    options = {"--events": (), "--fps 5": ("--fps", 5), "--gate": DECIDING}
    commands = [
        ("ffmpeg", "-threads", 1, "-i", clip, "-f", "null", "-"),
        *((*GATE, clip, *o) for o in options.values()),
    ]
    bare, *gates = np.min([[cpu_seconds(*command) for command in commands] for _ in range(2)], 0)
    for name, gate in zip(options, gates):
        print(f"{scene}, {name}: {1000 * gate / SECONDS / RATE:.2f} ms a frame, {gate / bare:.2f} times decoding")


def relay(requests):
    """The URL of a server that notes when it is asked."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(time.monotonic())
            self.send_response_only(204)
            self.end_headers()

    server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/"


def play(clip, url):
    """Returns the time at which each frame was sent."""
    sent = []
    with av.open(str(clip)) as video, av.open(url, "w", "rtsp", {"rtsp_transport": "tcp"}) as output:
        stream, start = output.add_stream_from_template(video.streams.video[0]), time.monotonic()
        for number, packet in zip(range(RATE * SECONDS), video.demux(video=0)):
            time.sleep(max(start + number / RATE - time.monotonic(), 0))
            sent.append(time.monotonic())
            packet.stream = stream
            output.mux(packet)
    return sent


def live(clip, start, folder):
    broker, camera, requests = Broker(start, folder), Camera(start, folder, clip), []
    camera.unpublish()
    outputs = "--relay", relay(requests), "--log", "log", "--publish", broker.url, "--discovery"
    gates = {"--gate": DECIDING, "with every output": (*DECIDING, *outputs)}
    gates = {name: start(*GATE, camera.url, *options, stdout=subprocess.PIPE) for name, options in gates.items()}
    sent, written = play(clip, camera.url), Lines(gates["with every output"])
    # The gate counts frames from the key frame at which it joined, and so is a whole number of those behind.
    frames = [written.until("open")["frame"] for _ in requests]
    joined = max(key for key in range(0, len(sent) - frames[-1], KEYS) if sent[key + frames[0]] < requests[0])
    delays = (f"{request - sent[joined + frame]:.3f} (frame {frame})" for request, frame in zip(requests, frames))
    print("seconds from the sending of the frame that gives an open, to the relay's request:", *delays)
    for name, gate in gates.items():
        status = Path(f"/proc/{gate.pid}/status").read_text()
        peak, own = (int(status.split(key)[1].split()[0]) / 1024 for key in ("VmHWM:", "RssAnon:"))
        print(f"resident memory, {name}: {peak:.1f} MB at its peak; {own:.1f} MB at the end that is no library's")


def main(clips=None, parts="cost,live"):
    """`clips` is a folder in which to keep the clips for another run."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:

        def start(*command, **options):
            process = running.enter_context(subprocess.Popen(list(map(str, command)), **options))
            running.callback(process.kill)
            return process

        clips = Path(clips or folder).resolve()
        os.chdir(folder)
        for scene in SCENES:
            film(scene, clips / f"{scene}.mp4")
        write_list(clips / "busy.mp4")
        for scene in SCENES if "cost" in parts else ():
            cost(scene, clips / f"{scene}.mp4")
        if "live" in parts:
            live(clips / "busy.mp4", start, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
