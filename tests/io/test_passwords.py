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


def test_other_names_are_left_alone(tmp_path):
    (tmp_path / "12:30@gate.jpg").touch()
    for name in str(tmp_path / "12:30@gate.jpg"), "rtsp://admin@camera/main", "i420:64x64@29.97", "bypass=0,0,1,1":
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
