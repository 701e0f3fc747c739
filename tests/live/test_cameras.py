"""RTSP cameras, through mediamtx; and pipes, devices and systemd."""

import base64
import hashlib
import json
import os
import shlex
import signal
import socket
import socketserver
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from datetime import datetime
from http.client import parse_headers
from pathlib import Path
from urllib.request import parse_http_list, parse_keqv_list

import av
import clips
import numpy as np
import pytest
from live.servers import PASSWORD, Camera, Lines

from lpd import watch
from lpd._io import network
from lpd.video import decoder, feed, freeze


def children(process):
    lists = Path(f"/proc/{process.pid}/task").glob("*/children")
    return [Path("/proc", child) for path in lists for child in path.read_text().split()]


def test_a_camera_that_dies_freezes_and_changes_size(lpd, camera, waiting):
    process = lpd(camera.url, "--events", "--status", 1, stderr=subprocess.PIPE)
    lines = Lines(process)
    lines.until("enter")
    descriptors = len(os.listdir(f"/proc/{process.pid}/fd"))

    def returns(name, width):
        since = time.monotonic()
        camera.publish(waiting[width])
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

    assert not children(process)  # so SIGKILL can leave no orphan
    assert len(os.listdir(f"/proc/{process.pid}/fd")) == descriptors
    process.terminate()
    lines.until("leave")
    assert process.wait(10) == 0
    assert [line["event"] for line in lines.seen if "track" in line] == ["enter", "leave"]  # the car waited throughout
    assert PASSWORD not in str(lines.seen) + process.stderr.read().decode()


def test_a_slow_consumer_gets_recent_frames_and_can_leave(lpd, camera):
    process, ages = lpd(camera.url, bufsize=0), []
    for _ in range(40):  # at a third of the camera's rate
        line = json.loads(process.stdout.readline())
        ages.append(time.time() - datetime.fromisoformat(line["clock"]).timestamp() + line["delay"])
        time.sleep(0.3)
    print(f"slow consumer: the oldest line was {max(ages[:20]):.1f} s old, then {max(ages[20:]):.1f} s")
    assert max(ages) < 6.5 and line["dropped"] > 20  # with nothing dropped, the last would be 8 s old
    process.stdout.close()
    assert process.wait(10) == 0


def test_sigterm_ends_a_run_whose_output_is_blocked(lpd, camera):
    process = lpd(camera.url, bufsize=0)
    process.stdout.readline()
    time.sleep(2.5)
    process.terminate()
    assert process.wait(10) == 0


def test_a_wrong_password_is_named_but_not_shown(lpd, camera):
    process = lpd(camera.url.replace(PASSWORD, "not-hunter"), "--events", stderr=subprocess.PIPE)
    down = json.loads(process.stdout.readline())
    process.stdout.close()  # and a closed pipe is noticed with nothing to write
    assert process.wait(5) == 0 and "401" in down["cause"]
    assert "hunter" not in str(down) + process.stderr.read().decode()


def test_systemd_hears_of_a_service_whose_camera_is_absent(lpd, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(tmp_path / "notify"))
        manager.settimeout(10)
        settings = {"NOTIFY_SOCKET": "notify", "WATCHDOG_USEC": "1000000"}
        process = lpd("/dev/v4l/by-id/no-such-camera", "--events", env=settings)
        assert [manager.recv(99) for _ in range(4)] == [b"READY=1"] + [b"WATCHDOG=1"] * 3
        assert "No such file" in Lines(process).until("down")["cause"]


def test_a_decoder_that_is_too_slow_skips_to_key_frames_and_says_how_late_it_is(camera, monkeypatch):
    decode = decoder.Decoder.decode
    monkeypatch.setattr(decoder.Decoder, "decode", lambda *arguments: time.sleep(0.4) or decode(*arguments))
    statuses = []
    for event in watch(camera.url, status=1, stop=lambda: len(statuses) == 6):
        if event.kind == "status" and event.fps:
            statuses.append(event)
    # At a quarter of the camera's rate, the lag would by now be over 4 s.
    assert 0.6 < max(status.delay for status in statuses) < 3.5 and statuses[-1].dropped > 20


def test_a_frozen_picture_is_down_until_it_moves(start, camera, waiting, scene, tmp_path, monkeypatch):
    monkeypatch.setattr(freeze, "FROZEN", 1.5)
    camera.unpublish()
    camera.publish(
        clips.write(tmp_path / "still.mp4", [scene] * 30 + [np.roll(scene, 9, 1)] * 10, options={"crf": "0"})
    )
    links, deadline = [], time.monotonic() + 30
    for event in watch(camera.url, stop=lambda: time.monotonic() > deadline):
        links += [(event.kind, event.cause)] if event.kind in ("up", "down") else []
        if links[-2:] == [("down", "the picture is frozen"), ("up", None)]:
            return
    pytest.fail(str(links))


@pytest.mark.parametrize("raw", [False, True])
def test_a_stalled_pipe_is_down(lpd, scene, raw):
    process = lpd("-", "--live", "--events", *(["--raw", "gray:640x480"] * raw), stdin=subprocess.PIPE)
    lines, frame = Lines(process), (b"" if raw else b"FRAME\n") + scene[..., 1].tobytes()
    process.stdin.write((b"" if raw else b"YUV4MPEG2 W640 H480 F10:1 Cmono\n") + 2 * frame)
    process.stdin.flush()
    lines.until("up")
    assert "no frame" in lines.until("down")["cause"]
    process.stdin.write(2 * frame)
    process.stdin.flush()
    lines.until("up")


def test_reconnections_leak_no_descriptor(camera, monkeypatch):
    monkeypatch.setattr(feed, "RETRY_DELAYS", (0,))
    opened, open_ = [], av.open

    def count(*arguments, **options):
        opened.append(len(os.listdir("/proc/self/fd")))
        return open_(*arguments, **options)

    monkeypatch.setattr(av, "open", count)
    list(watch(camera.url.replace("/lane", "/none"), stop=lambda: len(opened) > 50))
    assert opened[50] <= opened[5]


def first_link(url, **options):
    """The first that is about the camera, whose stream may not have started."""
    deadline = time.monotonic() + 20
    while True:
        link = next(event for event in watch(url, **options) if event.kind in ("up", "down"))
        if "404" not in (link.cause or "") or time.monotonic() > deadline:
            return link


def test_an_rtsps_camera_s_certificate_is_checked(camera, certificates, monkeypatch):
    url, own, other = camera.secure_url, certificates["camera"][0], certificates["stranger"][0]
    assert first_link(url, insecure=True).up
    for cause in first_link(url).cause, first_link(url, ca=other).cause:
        assert "--ca" in cause and "--insecure" in cause and PASSWORD not in cause
    if av.library_versions["libavformat"] < (62,):
        assert "older than 8" in first_link(url, ca=own).cause
        return
    assert first_link(url, ca=own).up
    monkeypatch.setattr(
        network, "check_certificate", lambda _, ca, __: ca
    )  # the stream's own connection is checked too
    assert not first_link(url, ca=other).up and not first_link(url).up


@pytest.mark.skipif(av.library_versions["libavformat"] < (62,), reason="this FFmpeg checks no certificate")
def test_an_rtsps_camera_may_have_a_home_made_authority(start, tmp_path, waiting, certificates):
    url = Camera(start, tmp_path, waiting[640], certificates["signed"]).secure_url
    assert [first_link(url, ca=certificates[name][0]).cause for name in ("authority", "signed")] == [None, None]


def digest_front(camera, algorithms, logins):
    """mediamtx's own Digest has only MD5. This asks for the others, and logs in to it for whoever answers rightly."""
    offers = "".join(f'WWW-Authenticate: Digest realm="a", nonce="b", algorithm={name}\r\n' for name in algorithms)
    basic = base64.b64encode(f"gate:{PASSWORD}".encode()).decode()

    def is_right(method, login):
        given = parse_keqv_list(parse_http_list(login.removeprefix("Digest ")))

        def digest(*parts):
            return hashlib.new(given["algorithm"].replace("-", ""), ":".join(parts).encode()).hexdigest()

        right = given["response"] == digest(digest("gate", "a", PASSWORD), "b", digest(method, given["uri"]))
        logins.add((given["algorithm"], right))
        return right

    class Front(socketserver.StreamRequestHandler):
        def pass_back(self, behind):
            with suppress(OSError, ValueError):
                while data := behind.recv(65536):
                    self.wfile.write(data)

        def handle(self):
            with suppress(OSError), socket.create_connection(("127.0.0.1", camera.port)) as behind:
                threading.Thread(target=self.pass_back, args=(behind,), daemon=True).start()
                while first := self.rfile.read(1):
                    if first == b"$":  # a receiver's report
                        self.rfile.read(int.from_bytes(self.rfile.read(3)[1:], "big"))
                        continue
                    request, headers = (first + self.rfile.readline()).decode(), dict(parse_headers(self.rfile))
                    if "Authorization" in headers and is_right(request.split()[0], headers["Authorization"]):
                        headers["Authorization"] = f"Basic {basic}"
                        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
                        behind.sendall(f"{request}{lines}\r\n".encode())
                    else:
                        refusal = f"RTSP/1.0 401 Unauthorized\r\nCSeq: {headers['CSeq']}\r\n{offers}\r\n"
                        self.wfile.write(refusal.encode())

    return socketserver.ThreadingTCPServer(("127.0.0.1", 0), Front)


@pytest.mark.parametrize("algorithms", [["SHA-256"], ["MD5", "SHA-256"], ["SHA-256", "MD5"]], ids=" ".join)
def test_digest_logs_in_over_rtsp(request, algorithms):
    if algorithms[-1] != "MD5" and int(av.__version__.partition(".")[0]) < 19:
        pytest.skip("SHA-256 needs PyAV 19")
    logins = set()
    with digest_front(request.getfixturevalue("camera"), algorithms, logins) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        url, deadline = f"rtsp://gate:{PASSWORD}@127.0.0.1:{server.server_address[1]}/lane", time.monotonic() + 60
        with closing(watch(url, stop=lambda: time.monotonic() > deadline)) as events:
            has_entered = any(event.kind == "enter" for event in events)
        server.shutdown()
    assert has_entered and logins in [{(name, True)} for name in algorithms]


def test_the_unit_s_command_keeps_the_password_out_of_its_arguments(start, camera, tmp_path):
    unit = (Path(__file__).parents[2] / "docs/lpd@.service").read_text().replace("\\\n", " ")
    command = next(line for line in unit.splitlines() if line.startswith("ExecStart=")).replace("%i", "entry")
    for folder in "/etc/lpd", "/var/lib/lpd":
        command = command.replace(folder, str(tmp_path))
    (tmp_path / "entry.conf").write_text(f"{camera.url}\n--zone lane=0,0,1,1\n")
    process = start(sys.executable, *shlex.split(command)[1:], stdout=subprocess.PIPE)
    enter = Lines(process).until("enter")
    assert (enter["camera"], enter["zone"]) == ("entry", "lane")
    seen = datetime.strptime(Path(enter["crop"]).name.split("-")[1], "%Y%m%dT%H%M%S.%f%z")
    assert abs((datetime.fromisoformat(enter["clock"]) - seen).total_seconds()) < 5
    assert PASSWORD not in Path(f"/proc/{process.pid}/cmdline").read_text() and not children(process)


def test_aiming_at_a_camera_exits(lpd, camera):
    first_link(camera.url)
    assert json.loads(lpd(camera.url, "--aim", "aim").communicate(timeout=30)[0])["sizes"][0]["verdict"] == "good"
    assert lpd(camera.url.replace(PASSWORD, "wrong"), "--aim", "aim").wait(30) == 1


def test_killing_the_command_ends_its_jobs(lpd, traffic):
    process = lpd(*[traffic] * 40, "--jobs", 2)
    process.stdout.readline()
    assert len(children(process)) >= 2
    process.kill()
    process.communicate(timeout=20)  # the pipe stays open for as long as a worker lives
