"""The command against real servers on the loopback interface: mediamtx for RTSP, and Mosquitto."""

import base64
import functools
import http.server
import io
import json
import os
import queue
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import pytest
from PIL import Image

ROOT = Path(__file__).parents[2]
PASSWORD = "hunter2"
MEDIAMTX = """
logLevel: error
rtspAddress: 127.0.0.1:{port}
rtspTransports: [tcp]
rtmp: false
hls: false
webrtc: false
srt: false
authInternalUsers:
  - {{user: gate, pass: {password}, permissions: [{{action: publish}}, {{action: read}}]}}
paths:
  lane:
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for_port(port):
    for _ in range(200):
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)
    pytest.fail("the server did not start")


def children(process):
    lists = Path(f"/proc/{process.pid}/task").glob("*/children")
    return [Path("/proc", child) for path in lists for child in path.read_text().split()]


@pytest.fixture
def start(tmp_path):
    """Starts programs, and ends those still running after the test."""
    started = []

    def run(*command, env=(), **options):
        environment = {**os.environ, "PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1", **dict(env)}
        started.append(subprocess.Popen(list(map(str, command)), cwd=tmp_path, env=environment, **options))
        return started[-1]

    yield run
    for process in reversed(started):
        with process:
            process.kill()


@pytest.fixture
def lpd(start):
    return functools.partial(start, sys.executable, "-m", "lpd.detect", stdout=subprocess.PIPE)


@pytest.fixture(scope="module")
def clips(scene, tmp_path_factory):
    """A second of a waiting car, by the frame's width."""
    folder = tmp_path_factory.mktemp("clips")
    Image.fromarray(scene).save(folder / "scene.ppm")
    for size in ("640x480", "800x600"):
        command = f"ffmpeg -v error -loop 1 -r 25 -t 1 -i scene.ppm -s {size} -pix_fmt yuv420p -preset ultrafast"
        subprocess.run([*command.split(), "-movflags", "faststart", f"{size[:3]}.mp4"], cwd=folder, check=True)
    return {width: folder / f"{width}.mp4" for width in (640, 800)}


class Camera:
    def __init__(self, start, folder, clips):
        self.start, self.clips, self.port = start, clips, free_port()
        self.url = f"rtsp://gate:{PASSWORD}@127.0.0.1:{self.port}/lane"
        (folder / "mediamtx.yml").write_text(MEDIAMTX.format(port=self.port, password=PASSWORD))
        self.serve()
        self.publish(640)

    def serve(self):
        self.server = self.start("mediamtx", "mediamtx.yml")
        wait_for_port(self.port)

    def publish(self, width):
        playing = "-nostdin", "-v", "quiet", "-re", "-stream_loop", -1, "-i", self.clips[width]
        self.publisher = self.start("ffmpeg", *playing, "-c", "copy", "-f", "rtsp", "-rtsp_transport", "tcp", self.url)

    def unpublish(self):
        self.publisher.kill()
        self.publisher.wait()


@pytest.fixture
def camera(start, tmp_path, clips):
    return Camera(start, tmp_path, clips)


class Lines:
    def __init__(self, process):
        self.waiting, self.seen = queue.Queue(), []
        threading.Thread(target=lambda: [self.waiting.put(line) for line in process.stdout], daemon=True).start()

    def until(self, event, seconds=20):
        deadline = time.monotonic() + seconds
        while True:
            self.seen.append(json.loads(self.waiting.get(timeout=max(deadline - time.monotonic(), 0))))
            if self.seen[-1].get("event") == event:
                return self.seen[-1]


def test_a_camera_that_dies_freezes_and_changes_size(lpd, camera):
    process = lpd(camera.url, "--events", "--status", 1, stderr=subprocess.PIPE)
    lines = Lines(process)
    lines.until("enter")
    descriptors = len(os.listdir(f"/proc/{process.pid}/fd"))

    def returns(name, width):
        since = time.monotonic()
        camera.publish(width)
        lines.until("up", 10)
        print(f"{name}: up {time.monotonic() - since:.1f} s after its return")
        # A thawed server first plays what it had buffered, and may drop the stream once more.
        steady = 0
        while steady < 2:
            status = lines.until("status")
            steady = steady + 1 if status["up"] and status["fps"] > 5 else 0
            assert steady or time.monotonic() - since < 10 + 2, "down or stalled, two status lines past the limit"

    camera.server.kill()
    camera.unpublish()
    lines.until("down")
    time.sleep(7)  # until the longest wait between attempts
    camera.serve()
    returns("killed", 640)

    camera.server.send_signal(signal.SIGSTOP)
    assert "no frame" in lines.until("down")["cause"]
    time.sleep(2)
    camera.unpublish()
    camera.server.send_signal(signal.SIGCONT)
    returns("frozen", 640)

    camera.unpublish()
    lines.until("down")
    returns("resized", 800)

    (ffmpeg,) = children(process)
    assert len(os.listdir(f"/proc/{process.pid}/fd")) == descriptors
    process.terminate()
    lines.until("leave")
    assert process.wait(10) == 0 and not ffmpeg.exists()
    assert [line["event"] for line in lines.seen if "track" in line] == ["enter", "leave"]  # the car waited throughout
    assert PASSWORD not in str(lines.seen) + process.stderr.read().decode()


def test_a_slow_consumer_gets_recent_frames_and_can_leave(lpd, camera):
    process, ages = lpd(camera.url, bufsize=0), []
    for _ in range(60):  # at a fifth of the camera's rate
        line = json.loads(process.stdout.readline())
        ages.append(time.time() - datetime.fromisoformat(line["clock"]).timestamp() + line["delay"])
        time.sleep(0.2)
    print(f"slow consumer: the oldest line was {max(ages[:30]):.1f} s old, then {max(ages[30:]):.1f} s")
    assert max(ages) < 7 and line["dropped"] > 100  # with nothing dropped, the last would be 9.6 s old
    (ffmpeg,) = children(process)
    process.stdout.close()
    assert process.wait(10) == 0 and not ffmpeg.exists()


def test_sigterm_ends_a_run_whose_output_is_blocked(lpd, camera):
    process = lpd(camera.url, bufsize=0)
    process.stdout.readline()
    time.sleep(1.5)
    (ffmpeg,) = children(process)
    process.terminate()
    assert process.wait(10) == 0 and not ffmpeg.exists()


def test_a_wrong_password_is_named_but_not_shown(lpd, camera):
    process = lpd(camera.url.replace(PASSWORD, "not-hunter"), "--events", stderr=subprocess.PIPE)
    down = json.loads(process.stdout.readline())
    process.stdout.close()  # and a closed pipe is noticed with nothing to write
    assert process.wait(5) == 0 and "401" in down["cause"]
    assert "hunter" not in str(down) + process.stderr.read().decode()


def test_an_event_reaches_an_mqtt_subscriber(start, lpd, camera, tmp_path):
    port = free_port()
    (tmp_path / "mosquitto.conf").write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\nlog_dest none\n")
    start("mosquitto", "-c", "mosquitto.conf")
    wait_for_port(port)
    broker = "-h", "127.0.0.1", "-p", port, "-t", "gate/lane1", "-q", 1
    start("mosquitto_sub", *broker, "-c", "-i", "reader", "-E").wait(10)  # a session, so that nothing is missed
    start("mosquitto_pub", *broker, "-l", stdin=lpd(camera.url, "--events").stdout)
    subscriber = start("mosquitto_sub", *broker, "-c", "-i", "reader", stdout=subprocess.PIPE)
    assert len(Lines(subscriber).until("enter")["box"]) == 4


def test_systemd_hears_of_a_service_whose_camera_is_absent(lpd, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(tmp_path / "notify"))
        manager.settimeout(10)
        settings = {"NOTIFY_SOCKET": "notify", "WATCHDOG_USEC": "1000000"}
        process = lpd("/dev/v4l/by-id/no-such-camera", "--events", env=settings)
        assert [manager.recv(99) for _ in range(4)] == [b"READY=1"] + [b"WATCHDOG=1"] * 3
        assert "No such file" in Lines(process).until("down")["cause"]


def test_http_gives_a_camera_or_a_recording(lpd, scene, clips):
    jpeg = io.BytesIO()
    Image.fromarray(scene).save(jpeg, "JPEG", quality=90)
    recording = clips[640].read_bytes()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            known = base64.b64encode(f"gate:{PASSWORD}".encode()).decode() in self.headers.get("Authorization", "")
            self.send_response(200 if known else 401)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            if self.path == "/recording":
                self.send_header("Content-Length", len(recording))
                self.end_headers()
                self.wfile.write(recording)
                return
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            for _ in range(30 * known):
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {jpeg.tell()}\r\n\r\n"
                self.wfile.write(head.encode() + jpeg.getvalue() + b"\r\n")
                time.sleep(0.1)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # readers hang up
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url, direct = f"http://gate:{PASSWORD}@127.0.0.1:{server.server_port}", {"no_proxy": "127.0.0.1"}
        lines = Lines(lpd(f"{url}/camera", "--events", env=direct))
        for event in ("up", "enter", "down", "up"):
            lines.until(event)
        output = lpd(f"{url}/recording", env=direct).communicate(timeout=20)[0]
        server.shutdown()
    assert [json.loads(line)["frame"] for line in output.splitlines()] == list(range(25))
