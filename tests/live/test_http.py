"""Cameras and recordings behind an HTTP server."""

import base64
import hashlib
import io
import itertools
import json
import shutil
import socketserver
import threading
import time
from contextlib import closing
from http.client import parse_headers
from urllib.error import HTTPError
from urllib.request import parse_http_list, parse_keqv_list

import clips
import numpy as np
import pytest
from live.servers import PASSWORD, Lines
from PIL import Image

from lpd import watch
from lpd._io.login import _origin
from lpd._io.network import Client
from lpd.video import demuxer, feed, frames
from lpd.video.jpegs import split_jpegs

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


@pytest.fixture
def links(monkeypatch):
    """A URL's first ups and downs."""

    def first(url, count=1, **options):
        deadline = time.monotonic() + 30
        with closing(watch(url, stop=lambda: time.monotonic() > deadline, **options)) as events:
            return list(itertools.islice((event for event in events if event.kind in ("up", "down")), count))

    monkeypatch.setenv("no_proxy", "*")
    return first


def challenger(offers, logins, password=PASSWORD):
    """Asks for Digest as RFC 7616 has it, and notes whether each login was right."""

    def refuses(request):
        given = parse_keqv_list(parse_http_list(request.headers.get("Authorization", "").partition("Digest ")[2]))
        if "Authorization" in request.headers:
            name = given.get("algorithm", "MD5").lower().replace("-", "")

            def digest(*parts):
                return hashlib.new(name, ":".join(parts).encode()).hexdigest()

            middle = ["once", given.get("nc", ""), given.get("cnonce", ""), "auth"]
            right = digest(digest("gate", "camera", password), *middle, digest("GET", request.path))
            logins.append(given.get("response") == right)
            if logins[-1]:
                return False
        request.send_response(401)
        for offer in offers:
            request.send_header("WWW-Authenticate", offer.replace("Digest", 'Digest realm="camera", nonce="once",'))
        request.end_headers()
        return True

    return refuses


@pytest.mark.parametrize(
    "offers",
    [
        ['Digest qop="auth", algorithm=SHA-256'],
        ['Digest qop="auth", algorithm=SHA-256', 'Digest qop="auth", algorithm=MD5'],
        ['Digest qop="auth", algorithm=SHA-512-256, Digest qop="auth", algorithm="MD5"'],
        ['Basic realm="camera"', 'Digest qop="auth", algorithm=md5'],
        ['Digest qop="auth-int, auth"'],
    ],
)
def test_each_kind_of_digest_logs_in(links, serve, jpegs, offers):
    logins, password = [], "h[un]ter 2"
    refuses = challenger(offers, logins, password)
    server = serve(lambda request: refuses(request) or request.reply(200, next(jpegs)))
    assert links(server.url.replace("://", f"://gate:{password}@") + "/a.cgi?b=c%20d")[0].up and all(logins)


@pytest.mark.parametrize("good_answers", [0, 3])
def test_a_wrong_password_is_tried_once(links, serve, jpegs, monkeypatch, good_answers):
    monkeypatch.setattr(feed, "RETRY_DELAYS", (0,))
    logins, answers = [], itertools.count()
    refuses = challenger(['Digest qop="auth"', 'Basic realm="camera"'], logins, "another")
    server = serve(lambda r: r.reply(200, next(jpegs)) if next(answers) < good_answers else refuses(r))
    with closing(watch(with_login(server.url), status=0.5)) as events:
        down = next(event for event in events if event.kind == "down")
        assert len(list(itertools.islice(events, 2))) == 2
    assert logins == [False] and "401" in down.cause and f"in {1 if good_answers else 15} min" in down.cause


@pytest.mark.parametrize("first", [0, 3])
@pytest.mark.parametrize("kind", ["image/gif", "application/octet-stream"])
def test_a_snapshot_camera_outlasts_a_gif(links, serve, jpegs, monkeypatch, first, kind):
    monkeypatch.setattr(demuxer, "STALL", 0.2)
    gif, answers = io.BytesIO(), itertools.count(-first)
    Image.new("L", (64, 64)).save(gif, "GIF")
    server = serve(lambda r: r.reply(200, gif.getvalue() if 0 <= next(answers) < 4 else next(jpegs), Content_Type=kind))
    seen = links(server.url, 3 if first else 2)
    assert [link.up for link in seen[-2:]] == [False, True] and kind in seen[-2].cause


def test_a_camera_that_has_been_up_is_never_taken_for_a_recording(links, serve, jpegs, scene, tmp_path):
    odd, answers = clips.write(tmp_path / "a.mp4", [scene] * 2).read_bytes(), itertools.count()

    def answer(request):
        if next(answers) == 1:
            return request.reply(200, odd, Content_Type="video/mp4")
        request.reply(200, Content_Type="multipart/x-mixed-replace")
        request.wfile.write(clips.jpeg(scene[:1, :1]))
        time.sleep(0.1)
        return request.wfile.write(next(jpegs))

    assert [link.up for link in links(serve(answer).url, 3)] == [True, False, True]


def test_a_snapshot_may_follow_an_empty_line(links, serve, jpegs):
    assert links(serve(lambda request: request.reply(200, b"\r\n" + next(jpegs))).url)[0].up


def test_a_stream_s_jpegs_are_found_whatever_stands_between_them(scene):
    chance, plain = np.random.default_rng(0), clips.jpeg(scene[::8, ::8])
    with_thumbnail = plain[:2] + b"\xff\xe1" + (len(plain) + 2).to_bytes(2, "big") + plain + plain[2:]
    Image.fromarray(scene[::8, ::8]).save(progressive := io.BytesIO(), "JPEG", progressive=True)
    pictures = [plain, with_thumbnail, progressive.getvalue()] * 5
    heads = b"", b"\r\n--a\r\n\r\n", b"--b\nContent-Type: image/jpeg; charset=x\nContent-Length: 1\n\n", plain[:-20]
    for most in 2, 50, 5000:
        stream = io.BytesIO(b"".join(head + picture for head, picture in zip(itertools.cycle(heads), pictures)))
        assert list(split_jpegs(lambda _: stream.read(chance.integers(1, most)))) == pictures  # noqa: B023


@pytest.mark.parametrize("trusted", ["authority", "signed"])
def test_a_home_made_authority_or_the_camera_s_own_certificate_will_do(links, serve, jpegs, certificates, trusted):
    server = serve(lambda request: request.reply(200, next(jpegs)), certificates["signed"])
    assert links(server.url, ca=certificates[trusted][0])[0].up
    assert not links(server.url, ca=certificates["stranger"][0])[0].up


def test_an_https_camera_s_password_is_not_for_plain_http_on_its_host():
    assert _origin("https://gate:a@camera/a") == _origin("https://CAMERA:443/b") != _origin("http://camera/b")


@pytest.mark.parametrize(("algorithm", "cause"), [("MD5", "check the user"), ("SHA-256", "needs PyAV 19")])
def test_an_rtsp_camera_s_refusal_is_explained(links, monkeypatch, algorithm, cause):
    monkeypatch.setattr(demuxer, "_BEFORE_19", True)
    monkeypatch.setattr(feed, "RETRY_DELAYS", (0,))
    logins = []

    class Refuser(socketserver.StreamRequestHandler):
        def handle(self):
            while self.rfile.readline():
                headers = parse_headers(self.rfile)
                logins.extend(headers.get_all("Authorization", []))
                offer = f'WWW-Authenticate: Digest realm="a", nonce="b", algorithm={algorithm}'
                self.wfile.write(f"RTSP/1.0 401 Unauthorized\r\nCSeq: {headers['CSeq']}\r\n{offer}\r\n\r\n".encode())

    with socketserver.TCPServer(("127.0.0.1", 0), Refuser) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        with closing(watch(with_login(f"rtsp://127.0.0.1:{server.server_address[1]}/a"), status=0.5)) as events:
            down = next(event for event in events if event.kind == "down")
            next(events)
        server.shutdown()
    assert cause in down.cause and len(logins) <= 1


def test_a_server_s_failures_are_not_taken_for_a_wrong_password(serve, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    answers = iter([503] * 9)
    server = serve(lambda request: refuses_digest(request) or request.reply(next(answers, 204), b""))
    client = Client(with_login(server.url) + "/hook", None, False, 10, posts=True)
    for _ in range(9):
        with pytest.raises(HTTPError, match="503"):
            client.open(client.url, {}, b"")
    assert client.open(client.url, {}, b"").status == 204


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
