import pytest

import lpd
from lpd._io.passwords import hide_secrets, origin, shown

URLS = [
    "rtsp://admin:hunter2@camera:554/main",
    "rtsp://admin:hunt@er2/x#y@camera/main",
    "rtsp://admin:hunt%40er2@camera/main",
    "http://camera/video.cgi?user=admin&pwd=hunter2&size=2",
    "rtsp://camera:554/user=admin_password=hunter2_channel=1",
]
MISTYPED = [
    "admin:hunter2@camera/main.mjpg",
    "admin:hunter2@127.0.0.1",
    "rtsp:/admin:hunter2@camera/main",
    "rtsp//admin:hunter2@camera/main",
    "camera/video.cgi?user=admin&pwd=hunter2",
]


@pytest.mark.parametrize("url", URLS)
def test_only_the_password_is_hidden(url):
    for text in (shown(url), hide_secrets(f"cannot open {url}", url)):
        assert "hunt" not in text and "er2" not in text and "camera" in text and "admin" in text


@pytest.mark.parametrize(
    "url", ["https://hunter2@hub:8123/a", "https://hub:8123/api/webhook/hunter2", "https://hub:8123?hunter2"]
)
def test_a_webhook_is_named_by_its_host_alone(url):
    assert origin(url) == "https://hub:8123"


def test_a_piece_of_a_password_in_brackets_is_hidden():
    assert "hunt" not in hide_secrets("'hunter' is no IPv6 address", "https://admin:2[hunter]@camera")


@pytest.mark.parametrize(
    "arguments",
    [["rtsp://127.0.0.1:hunt#er2@127.0.0.1/a"], ["a.jpg", "--publish", "mqtt://127.0.0.1:hunt/er2@127.0.0.1"]],
)
def test_a_password_that_needs_escaping_is_told_at_once(python, arguments):
    result = python("-m", "lpd.detect", *arguments)
    assert result.returncode == 2 and "%23" in result.stderr and "hunt" not in result.stdout + result.stderr


@pytest.mark.parametrize(
    "url",
    [
        *(f"http://camera/a.cgi?{key}=hunter2&channel=1" for key in ("psw", "sig", "_sid", "unheard-of")),
        "http://camera/a.cgi?hunter2",
        "http://camera/a.cgi?user=a&psw=x@hunter2/y",
        "http://camera/a.cgi#hunter2",
        "http://hunter2@camera/a",
        "http://hunter2:@camera/a",
        "http://9hunter2Xq:x-oauth-basic@camera/a",
        "rtsps://camera:7441/q7Xhunter2Zk9Lw?enableSrtp",
        "rtsp://camera:hunter2",
    ],
)
def test_what_is_not_known_to_be_harmless_is_hidden(url):
    assert "hunter" not in shown(url) + hide_secrets(f"cannot open {url}", url) and "camera" in shown(url)


@pytest.mark.parametrize(
    "url",
    [
        "rtsp://camera:554/Streaming/Channels/101",
        "rtsp://[fe80::9]:554/cam/realmonitor?channel=1&subtype=0",
        "rtsp://192.168.1.9/h264Preview_01_main",
        "http://camera/axis-cgi/mjpg/video.cgi?resolution=1280x720&fps=10",
        "https://recorder/clips/VID_20270102_081503.mp4",
    ],
)
def test_an_ordinary_camera_is_shown_whole(url):
    assert shown(url) == url


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["rtsp://127.0.0.1:hunter", "hunter", "hunter@127.0.0.1/a"], "%20"),
        (["a.jpg", "--publish", "mqtt://127.0.0.1:hunter", "hunter@127.0.0.1"], "%20"),
        (["a.jpg", "--publish", "htps://127.0.0.1/hunter"], "is not like"),
        (["a.jpg", "--publish", "127.0.0.1/hunter"], "is not like"),
        (["http://admin:hunter@[::1/a"], "host or port"),
        (["rtsps://admin:hunter@[::1]:x/a"], "host or port"),
        (["a.jpg", "--publish", "mqtt://admin:hunter@[::1"], "host or port"),
    ],
)
def test_a_broken_url_is_named_without_its_secret(python, arguments, cause):
    result = python("-m", "lpd.detect", *arguments)
    assert result.returncode == 2 and cause in result.stderr and "hunt" not in result.stdout + result.stderr


def test_other_names_are_left_alone(tmp_path):
    (tmp_path / "12:30@gate.jpg").touch()
    for name in str(tmp_path / "12:30@gate.jpg"), "i420:64x64@29.97", "bypass=0,0,1,1":
        assert shown(name) == name


@pytest.mark.parametrize("url", URLS + MISTYPED)
def test_a_url_given_as_a_picture_or_a_model(url):
    for call in lpd.detect, lpd.Detector:
        with pytest.raises(lpd.Error, match=r"\*\*\*") as caught:
            call(url)
        assert "hunt" not in str(caught.value) and caught.value.__cause__ is None


@pytest.mark.parametrize(
    "arguments",
    [["lpd.detect", *MISTYPED], ["lpd.detect", "a.jpg", "--crops", URLS[0]], ["lpd.evaluate", URLS[0]]],
)
def test_a_mistyped_or_misplaced_url(python, tmp_path, arguments):
    result = python("-m", *arguments)
    assert result.returncode and "***" in result.stderr and "hunt" not in result.stdout + result.stderr
    assert not list(tmp_path.iterdir())
