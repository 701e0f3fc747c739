"""A whole gate: the command and the manual's program, with a relay, a log and Home Assistant's messages."""

import csv
import json
import re
import subprocess
import sys
from pathlib import Path

import clips
import numpy as np
import pytest
from live.servers import PASSWORD, Broker, Lines
from text.signs import arrival


@pytest.fixture(scope="module")
def lane(tmp_path_factory):
    """A resident, and then a stranger."""
    empty = np.full((60, 360, 480), 100, np.uint8)
    frames = np.concatenate([arrival("AB 123 CE", 5), empty, arrival("XK 447 TZ")])
    return clips.write(tmp_path_factory.mktemp("lane") / "lane.mp4", frames[..., None].repeat(3, 3))


@pytest.fixture
def run_gate(lpd, lane, tmp_path):
    (tmp_path / "known.csv").write_text("Plate,Name\nAB-123-CE,Alice\n")
    return lambda *more, **options: lpd(lane, "--allow", "known.csv", "--gate", "front", *more, **options)


def log_rows(folder):
    (path,) = folder.glob("*.csv")
    return [row[2:6] for row in csv.reader(path.read_text("utf-8-sig").splitlines())][1:]


ROWS = [["AB123CE", "Alice", "open", ""], ["XK447TZ", "", "deny", "not listed"]]


@pytest.mark.parametrize("status", [200, 500, 302])
def test_a_relay_is_asked_once_whatever_it_answers(run_gate, serve, tmp_path, status):
    asked = []
    url = serve(lambda request: asked.append(request.path) or request.reply(status, b"", Location="/again")).url
    path = f"/cm?user=admin&password={PASSWORD}&cmnd=Power%20On"
    process = run_gate("--relay", url + path, "--log", "log", stderr=subprocess.PIPE)
    messages = process.communicate(timeout=60)[1].decode()
    assert asked == [path] and process.returncode == (status != 200) and log_rows(tmp_path / "log") == ROWS
    assert (f"the relay failed: the server returned {status}" in messages) == (status != 200)
    assert PASSWORD not in messages


def test_aiming_with_a_gate_s_arguments_touches_no_output(run_gate, tmp_path):
    for option in "--aim", "--explain":
        process = run_gate("--relay", "gpio:17", "--log", "log", option, "out", env={"GPIOZERO_PIN_FACTORY": "none"})
        assert json.loads(process.communicate(timeout=60)[0])["plates"] and not process.returncode
    assert not (tmp_path / "log").exists()


def test_the_manual_s_program(start, lane, tmp_path):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    program = re.search(r"## `lpd.gate`.*?```python\n(.*?)```", page, re.DOTALL)[1].replace("lane.mp4", str(lane))
    program += "import gpiozero; print([change.state for change in gpiozero.Device.pin_factory.pin(17).states])"
    (tmp_path / "known.csv").write_text("AB-123-CE,Alice\n")
    process = start(sys.executable, "-c", program, env={"GPIOZERO_PIN_FACTORY": "mock"}, stdout=subprocess.PIPE)
    assert process.communicate(timeout=60)[0].endswith(b"[False, True, False]\n")
    assert log_rows(tmp_path / "log") == ROWS


def test_discovery_names_topics_that_carry_each_vehicle(start, run_gate, tmp_path):
    broker = Broker(start, tmp_path)
    start("mosquitto_pub", *broker.login, "-t", "ready", "-m", "yes", "-q", 1).wait(10)
    messages, got = broker.messages(), []
    next(messages)
    assert run_gate("--publish", broker.url, "--discovery", "--name", "Tor Süd", "--status", 0.001).communicate(
        timeout=60
    )
    while got[-1:] != [("lpd/Tor_Süd/availability", b"offline")]:
        got.append(next(messages))
    configs = {topic: json.loads(payload) for topic, payload in got if topic.startswith("homeassistant/")}
    assert len(configs) == len({config["unique_id"] for config in configs.values()}) == 7
    for topic, config in configs.items():
        assert (
            re.fullmatch(r"homeassistant/\w+/\w+/\w+/config", topic, re.ASCII) and config["device"]["name"] == "Tor Süd"
        )
        assert {config[key] for key in config if key.endswith("_topic")} <= set(dict(got))
    vehicles = [json.loads(payload) for topic, payload in got if topic.endswith("/vehicle")]
    assert [vehicle["name"] for vehicle in vehicles if vehicle["decision"] == "open"] == ["Alice"]
    assert vehicles[-1] == {"plate": "XK447TZ", "name": "-", "decision": "deny", "reason": "not listed"}
    assert dict(got)["lpd/Tor_Süd/picture"].startswith(b"\x89PNG")


def test_status_tells_of_a_list_that_cannot_be_read(lpd, tmp_path):
    (tmp_path / "known.csv").write_text("AB-123-CE / XK447TZ / CD456EF,Alice\nCD456EF,blocked\nAB123CE,Bob\n")
    options = "--live", "--raw", "gray:64x64", "--allow", "known.csv", "--events", "--status", 0.1
    lines = Lines(lpd("-", *options, stdin=subprocess.PIPE))
    assert {"listed": 2}.items() <= (status := lines.until("status")).items() and "list_error" not in status
    (tmp_path / "known.csv").unlink()
    status = next(status for status in (lines.until("status") for _ in range(100)) if "list_error" in status)
    assert "No such file" in status["list_error"] and status["listed"] == 2
