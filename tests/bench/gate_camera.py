"""What a whole camera costs: processor time against bare decoding, memory, and the delay to an MQTT subscriber.

python tests/bench/gate_camera.py      needs LPD_DATA, ffmpeg, mediamtx and Mosquitto
"""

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

import lpd

sys.path.insert(0, str(Path(__file__).parents[1]))
from live.servers import Broker, Camera

RATE, SECONDS = 25, 56
NEXT_VEHICLE = 3  # seconds, after which a crop is another plate's
SCENES = {"busy": "fps=25", "idle": "trim=start=4.6,trim=end_frame=1,loop=-1:1,setpts=N/25/TB,fps=25"}
GATE = sys.executable, "-m", "lpd.detect", "--events", "--crops", "crops"


def cpu_seconds(*command):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(list(map(str, command)), capture_output=True, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def cost(scene, clip):
    """The toll lane as a camera sends it: 720p H.264 at 2 Mbit/s, with a sensor's noise."""
    source = "-stream_loop", 2, "-i", Path(os.environ["LPD_DATA"], "video/toll-lane.mp4")
    encoder = f"-vf {SCENES[scene]},noise=alls=4:allf=t -preset veryfast -profile:v main -bf 0 -g 50 -b:v 2M"
    if not clip.exists():
        cpu_seconds("ffmpeg", *source, *encoder.split(), "-t", SECONDS, clip)
    commands = ("ffmpeg", "-threads", 1, "-i", clip, "-f", "null", "-"), (*GATE, clip), (*GATE, clip, "--fps", 5)
    bare, gate, capped = np.median([[cpu_seconds(*command) for command in commands] for _ in range(3)], 0)
    each = 1000 * gate / SECONDS / RATE
    print(f"{scene}: {each:.2f} ms a frame, {gate / bare:.2f} times decoding; with --fps 5, {capped / bare:.2f}")


def arrivals(clip):
    """The frames from which a plate is found three times running, after a second without one."""
    detector = lpd.Detector()
    with av.open(str(clip)) as video:
        found = [bool(detector.detect(frame.to_ndarray(format="gray"))) for frame in video.decode(video=0)]
    return [n for n in range(RATE, len(found)) if all(found[n : n + 3]) and not any(found[n - RATE : n])]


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
    findable, broker, camera, crops = arrivals(clip), Broker(start, folder), Camera(start, folder, clip), []
    camera.unpublish()

    def listen():
        crops.extend(time.monotonic() for topic, _ in broker.messages() if topic == "lpd/enter")

    threading.Thread(target=listen, daemon=True).start()
    gates = {"alone": (), "publishing": ("--publish", broker.url)}
    gates = {name: start(*GATE, camera.url, *options, stdout=subprocess.DEVNULL) for name, options in gates.items()}
    sent = play(clip, camera.url)
    delays = [min((crop - sent[n] for crop in crops if crop > sent[n]), default=np.inf) for n in findable]
    shown = (f"{delay:.2f}" if delay < NEXT_VEHICLE else "(no passage)" for delay in delays)
    print("seconds from a findable plate to its crop at a subscriber:", *shown)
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
        for scene in SCENES if "cost" in parts else ():
            cost(scene, clips / f"{scene}.mp4")
        if "live" in parts:
            live(clips / "busy.mp4", start, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
