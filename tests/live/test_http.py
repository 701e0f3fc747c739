"""Cameras and recordings behind an HTTP server."""

import base64
import hashlib
import itertools
import json
import shutil
import time
from urllib.error import HTTPError
from urllib.request import parse_http_list, parse_keqv_list

import clips
import numpy as np
import pytest
from live.servers import PASSWORD, Lines

from lpd import watch
from lpd._io.network import Client
from lpd.video import frames

LOGIN = base64.b64encode(f"gate:{PASSWORD}".encode()).decode()


def with_login(url):
    return url.replace("://", f"://gate:{PASSWORD}@")


def refuses_basic(request):
    known = LOGIN in request.headers.get("Authorization", "")
    return not known and request.reply(401, b"", WWW_Authenticate='Basic realm="camera"')


def refuses_digest(request):
    def md5(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    given = parse_keqv_list(parse_http_list(request.headers.get("Authorization", "").partition("Digest ")[2]))
    known = given.get("response") == md5(md5("gate", "camera", PASSWORD), "once", md5(request.command, request.path))
    return not known and request.reply(401, b"", WWW_Authenticate='Digest realm="camera", nonce="once"')


@pytest.fixture
def jpegs(scene):
    return itertools.cycle([clips.jpeg(np.roll(scene, shift, 1)) for shift in range(2)])


def output(process):
    return [json.loads(line) for line in process.communicate(timeout=60)[0].splitlines()]


def test_a_stream_of_jpegs_is_a_camera(lpd, serve, jpegs):
    def stream(request):
        request.reply(200, Content_Type="multipart/x-mixed-replace; boundary=frame")
        for jpeg in itertools.islice(jpegs, 15):
            head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
            request.wfile.write(head.encode() + jpeg + b"\r\n")
            time.sleep(0.1)
        return True

    lines = Lines(lpd(with_login(serve(lambda request: refuses_basic(request) or stream(request)).url), "--events"))
    for event in ("up", "enter", "down", "up"):
        lines.until(event)


def test_a_snapshot_url_is_polled_and_may_be_busy(lpd, serve, jpegs):
    answers = itertools.cycle([200, 200, 200, 503])
    server = serve(lambda r: refuses_digest(r) or r.reply(next(answers), next(jpegs), Content_Type="image/jpeg"))
    lines = Lines(lpd(with_login(server.url) + "/snapshot.cgi?channel=1", "--events", "--status", 2))
    lines.until("enter")
    assert 0 < lines.until("status")["fps"] <= 6 and lines.events("up", "down") == ["up"]
    server.shutdown()
    server.server_close()
    assert "refused" in lines.until("down")["cause"]


def test_a_snapshot_url_that_is_seldom_searched_stays_up(lpd, serve, jpegs):
    server = serve(lambda request: request.reply(200, next(jpegs), Content_Type="image/jpeg"))
    lines = Lines(lpd(server.url, "--events", "--fps", 0.1, "--status", 6.5))
    assert lines.until("status")["up"] and lines.events("up", "down") == ["up"]


def test_a_camera_whose_frames_cannot_be_decoded_is_connected_afresh(serve, jpegs, monkeypatch):
    monkeypatch.setattr(frames, "UNDECODABLE", 0.5)
    monkeypatch.setenv("no_proxy", "*")
    sessions, deadline = itertools.count(), time.monotonic() + 20

    def answer(request):
        """The first session expires at once, and gets a page in place of a picture."""
        cookie = request.headers.get("Cookie") or f"session={next(sessions)}"
        return request.reply(
            200, b"<html>" if request.headers["Cookie"] == "session=0" else next(jpegs), Set_Cookie=cookie
        )

    assert any(event.kind == "up" for event in watch(serve(answer).url, stop=lambda: time.monotonic() > deadline))


def test_a_server_s_failures_are_not_taken_for_a_wrong_password(serve, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    answers = iter([503] * 9)
    server = serve(lambda request: refuses_digest(request) or request.reply(next(answers, 204), b""))
    client = Client(with_login(server.url) + "/hook", None, False, 10, posts=True)
    for _ in range(9):
        with pytest.raises(HTTPError, match="503"):
            client.open(client.url, {}, b"")
    assert client.open(client.url, {}, b"").status == 204


def test_an_https_camera_s_password_is_not_for_plain_http_on_its_host():
    passwords = Client(with_login("https://127.0.0.1/a"), None, False, 1)._digest.passwd
    assert passwords.find_user_password(None, "https://127.0.0.1/b") == ("gate", PASSWORD)
    assert passwords.find_user_password(None, "http://127.0.0.1/b") == (None, None)


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "libx264"), ("a.h264", "libx264"), ("a.ts", "libx264"), ("a.mjpeg", "mjpeg"), ("a.m3u8", "libx264")],
)
def test_a_file_is_played_once(lpd, serve, scene, tmp_path, name, codec):
    clips.write(tmp_path / name, [np.roll(scene, shift, 1) for shift in range(25)], codec=codec)
    process = lpd(f"{serve().url}/{name}")
    assert [(line["frame"], len(line["plates"])) for line in output(process)] == [(frame, 1) for frame in range(25)]
    assert process.returncode == 0


def test_a_download_that_is_cut_off_is_an_error(lpd, serve, scene, tmp_path):
    data = clips.write(tmp_path / "a.ts", clips.traffic(scene, 1)).read_bytes()
    server = serve(lambda r: r.reply(200, Content_Length=len(data)) and r.wfile.write(data[: len(data) // 2]))
    assert "cut off" in output(lpd(f"{server.url}/a.ts"))[-1]["error"]


def test_a_live_playlist_plays_each_segment_once(lpd, serve, scene, tmp_path):
    clips.write(tmp_path / "a.m3u8", clips.traffic(scene, 4), container_options={"hls_time": "5"})
    state = {"segments": 2, "end": ""}

    def playlist(request):
        if request.path == "/live.m3u8":
            head = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:0\n"
            body = head + "".join(f"#EXTINF:1,\na{n}.ts\n" for n in range(state["segments"])) + state["end"]
            return request.reply(200 if state["segments"] else 503, body.encode())

    lines = Lines(lpd(f"{serve(playlist).url}/live.m3u8", "--events", "--status", 1))
    for events, change in (
        (["enter", "enter"], {"segments": 0}),
        (["down"], {"segments": 3}),
        (["up", "enter"], {"segments": 4}),
        (["enter"], {"end": "#EXT-X-ENDLIST\n"}),
        (["down", "status", "status", "status"], {}),
    ):
        for event in events:
            lines.until(event)
        state.update(change)
    assert lines.events("enter", "up") == ["up", "enter", "enter", "up", "enter", "enter"]


def test_the_password_goes_only_to_a_trusted_certificate(lpd, serve, certificates, traffic, tmp_path):
    shutil.copy(traffic, tmp_path / "a.mp4")
    requests = []
    server = serve(lambda request: requests.append(request) or refuses_basic(request), certificates["camera"])
    url = with_login(server.url) + "/a.mp4"
    for options in (), ("--ca", certificates["stranger"][0]):
        cause = Lines(lpd(url, "--events", *options)).until("down")["cause"]
        assert "--ca" in cause and "--insecure" in cause and not requests
    for options in ("--insecure",), ("--ca", certificates["camera"][0]):
        assert sum(line["event"] == "enter" for line in output(lpd(url, "--events", *options))) == 2


def test_a_playlist_s_segments_are_checked_and_get_no_other_host_s_password(lpd, serve, certificates, scene, tmp_path):
    clips.write(tmp_path / "a.ts", [scene] * 5)
    logins = []

    def elsewhere(request):
        logins.append(request.headers.get("Authorization"))
        return refuses_basic(request)

    camera = serve(refuses_basic, certificates["camera"])
    for segment, cause in (
        (serve(elsewhere, certificates["stranger"]).url + "/a.ts", "not trusted"),
        (serve(elsewhere, certificates["camera"]).url + "/a.ts", "401"),
        (f"file://{tmp_path}/a.ts", "unknown url type"),
    ):
        (tmp_path / "a.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{segment}\n#EXT-X-ENDLIST\n")
        process = lpd(with_login(camera.url) + "/a.m3u8", "--events", "--ca", certificates["camera"][0])
        assert cause in json.loads(process.stdout.readline())["cause"]
    assert set(logins) == {None}
