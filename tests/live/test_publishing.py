"""--publish, to Mosquitto and to an HTTP server."""

import base64
import io
import json
import socket
import subprocess
import threading
import time
from signal import SIGCONT, SIGSTOP

import pytest
from gate.passing import passage
from live.servers import PASSWORD, Broker, Lines
from PIL import Image

from lpd import gate
from lpd.gate import backlog, mqtt, publish, reports


def receiver(serve, posts, status=lambda: 204):
    def answer(request):
        line = json.loads(request.rfile.read(int(request.headers["Content-Length"])))
        code = status()
        posts.extend([(line, request.headers.get("Authorization"))] if code == 204 else [])
        request.reply(code, b"", Location="/elsewhere")

    return serve(answer).url


def test_a_crop_arrives_while_the_car_waits_and_the_last_leave_at_shutdown(start, lpd, camera, tmp_path, scene_box):
    broker = Broker(start, tmp_path)
    process, messages = lpd(camera.url, "--events", "--name", "entry", "--publish", broker.url), broker.messages()
    assert next(messages) == ("lpd/entry/availability", b"online")
    crop = next(payload for topic, payload in messages if topic == "lpd/entry/crop")
    topic, enter = next(messages)
    assert topic == "lpd/entry/enter" and base64.b64decode(json.loads(enter)["crop_png"]) == crop
    assert Image.open(io.BytesIO(crop)).width == pytest.approx(scene_box[2], rel=0.15)
    process.terminate()
    assert b"crop_png" not in process.communicate(timeout=20)[0] and process.returncode == 0
    leave = next(payload for topic, payload in messages if topic == "lpd/entry/leave")
    assert json.loads(leave)["track"] == json.loads(enter)["track"]
    assert next(messages) == ("lpd/entry/availability", b"offline")


def test_lines_wait_for_a_broker_in_order_and_a_killed_gate_leaves_its_will(start, lpd, camera, tmp_path):
    broker = Broker(start, tmp_path)
    broker.server.terminate()
    broker.server.wait(10)
    process = lpd(camera.url, "--events", "--status", 0.3, "--publish", broker.url + "/gate/1", stderr=subprocess.PIPE)
    lines = Lines(process)
    lines.until("enter")
    lines.until("status")
    broker.serve()
    messages = broker.messages()
    published = (json.loads(payload) for _, payload in messages if payload.startswith(b"{"))
    for line, message in zip(lines.seen, published):
        message.pop("crop_png", None)
        assert line == message
    process.kill()
    assert ("gate/1/availability", b"offline") in messages
    log = process.stderr.read().decode()
    assert "lines wait" in log and "publishing again" in log and PASSWORD not in log


def test_a_dead_connection_s_will_does_not_follow_the_next_one_s_online(start, tmp_path):
    broker = Broker(start, tmp_path)
    channel, messages = mqtt.Broker(broker.url, "lpd", None, {}), broker.messages()
    channel.send(None)
    dead, channel._client = channel._client, None  # lpd has given it up, and the broker has yet to notice
    channel.send(None)
    dead.socket().close()
    for _ in range(2):
        channel.send(backlog.Message("status", b"{}"))
    channel.close()
    seen = [next(messages)]
    while seen.count(("lpd/status", b"{}")) < 2:
        seen.append(next(messages))
    assert [payload for topic, payload in seen if topic == "lpd/availability"][-1] == b"online"


def test_a_broker_s_certificate_and_refusal(start, lpd, certificates, traffic, tmp_path):
    broker, trust = Broker(start, tmp_path, certificates["camera"]), ("--ca", certificates["camera"][0])
    runs = {
        "--ca FILE": (broker.url, "--insecure"),
        "refused": (broker.url.replace(PASSWORD, "wrong"), *trust),
        "": (broker.url, *trust),
    }
    started = {
        cause: lpd(traffic, "--events", "--publish", *run, stderr=subprocess.PIPE) for cause, run in runs.items()
    }
    for cause, process in started.items():
        lines, log = map(bytes.decode, process.communicate(timeout=60))
        assert lines.count('"leave"') == 2 and process.returncode == bool(cause)
        assert cause in log and ("were lost" in log) == bool(cause)
    assert any(topic == "lpd/leave" for topic, _ in broker.messages())


def test_a_slow_server_does_not_stall_the_search(lpd, serve, traffic):
    posts, searched, answers = [], threading.Event(), iter([503])
    url = receiver(serve, posts, lambda: searched.wait(60) and next(answers, 204))
    process = lpd(traffic, "--events", "--publish", url.replace("://", f"://gate:{PASSWORD}@"), "--status", 1e6)
    lines = Lines(process)
    lines.until("leave")
    lines.until("leave")
    searched.set()
    assert process.wait(30) == 0 and all(line.pop("crop_png") for line, _ in posts)
    assert posts == [(line, "Basic " + base64.b64encode(f"gate:{PASSWORD}".encode()).decode()) for line in lines.seen]


@pytest.mark.parametrize("status", [302, 400])
def test_a_refused_line_is_reported_and_the_next_sent(lpd, serve, traffic, status):
    posts, answers = [], iter([status])
    url = receiver(serve, posts, lambda: next(answers, 204))
    process = lpd(traffic, "--events", "--status", 1e6, "--publish", f"{url}/{PASSWORD}", stderr=subprocess.PIPE)
    log = process.communicate(timeout=30)[1].decode()
    assert f"{url}: a line is lost: the server returned {status}" in log and PASSWORD not in log
    assert [line["event"] for line, _ in posts] == ["leave", "enter", "leave"] and process.returncode == 1


def test_a_refused_login_is_not_tried_again_for_long_and_loses_no_line(serve, monkeypatch, caplog):
    monkeypatch.setenv("no_proxy", "*")
    posts, answers, skipped = [], [], [0]
    monkeypatch.setattr(publish, "monotonic", lambda: time.monotonic() + skipped[0])
    url = receiver(serve, posts, lambda: answers.append(204 if skipped[0] else 401) or answers[-1])
    publisher = gate.Webhook(url.replace("://", f"://gate:{PASSWORD}@"))
    for kind in "enter", "leave":
        publisher.put(passage(kind))
    while "in 15 min" not in caplog.text:
        assert len(answers) < 2
        time.sleep(0.05)
    time.sleep(3 * backlog.RETRY)
    skipped[0] = 901
    publisher.close()
    assert answers == [401, 204, 204] and [line["event"] for line, _ in posts] == ["enter", "leave"]


def test_a_broker_s_refusal_of_a_login_is_told_from_other_faults(start, tmp_path):
    with pytest.raises(publish.BadLogin):
        mqtt.Broker(Broker(start, tmp_path).url.replace(PASSWORD, "wrong"), "lpd", None, {}).send(None)


def test_a_full_queue_loses_its_oldest_lines_and_says_so(serve, monkeypatch, caplog):
    monkeypatch.setattr(backlog, "MOST_WAITING", 180)
    monkeypatch.setenv("no_proxy", "*")
    posts, asked, awake = [], threading.Event(), threading.Event()
    publisher = gate.Webhook(receiver(serve, posts, lambda: asked.set() or (awake.wait(30) and 204)))
    for number in range(10, 60):
        publisher.put(gate.Report(str(number)))  # 16 bytes
        asked.wait(30)
    awake.set()
    publisher.close(hurry=False)
    assert [int(line["source"]) for line, _ in posts] == [
        10,
        *range(49, 60),
    ] and "38 line(s) were lost" in caplog.text


def test_a_full_disk_under_both_outputs_loses_no_published_line(lpd, serve, traffic):
    posts = []
    with open("/dev/full", "w") as full:
        process = lpd(
            traffic, "--events", "--status", 1e6, "--publish", receiver(serve, posts), stdout=full, stderr=full
        )
    assert process.wait(30) == 1 and [line["event"] for line, _ in posts] == ["enter", "leave"] * 2


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(backlog, "RETRY", 0.02)


def listener(serve, answer):
    """A webhook, and all the lines that reach it, however it answers them."""
    got = []

    def take(request):
        got.append(json.loads(request.rfile.read(int(request.headers["Content-Length"]))))
        if status := answer(got[-1]):
            request.reply(status, b"")

    return gate.Webhook(serve(take).url), got


@pytest.mark.parametrize("status", [500, 503, None])
def test_a_line_that_always_fails_holds_no_other_up_and_a_pulse_goes_once(serve, quick, status):
    webhook, got = listener(serve, lambda line: 204 if line["event"] == "leave" else status)
    for report in passage("enter"), passage("read", name="Alice"), passage("open"), passage("leave"):
        webhook.put(report)
    webhook.close()
    assert sorted(line["event"] for line in got) == ["enter"] * (backlog.TRIES + 1) + ["leave", "open", "read"]
    assert webhook.failed and webhook.counts() == {"unpublished": 3, "backlog": 0}


def test_an_open_passes_a_line_that_is_not_answered_and_the_backlog_shows(serve, quick, monkeypatch):
    monkeypatch.setattr(backlog, "HELD_UP", 0)
    opened, free = threading.Event(), threading.Event()
    webhook, got = listener(serve, lambda line: (opened.set() if line["event"] == "open" else free.wait(30), 204)[1])
    for kind in "enter", "read", "open":
        webhook.put(passage(kind))
    assert opened.wait(30) and webhook.counts()["backlog"] >= 2
    free.set()
    webhook.close()
    assert [line["event"] for line in got][-1] == "read" and len(got) == 3 and not webhook.failed


def test_a_slow_look_up_makes_no_open_late(serve, quick, monkeypatch):
    monkeypatch.setattr(reports, "LATEST", 0.2)
    (webhook, got), look_up = listener(serve, lambda _: 204), socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments: time.sleep(0.3) or look_up(*arguments))
    webhook.put(passage("open"))
    webhook.put(passage("leave"))
    webhook.close()
    assert [line["event"] for line in got] == ["leave"] and webhook.failed


def topics_until(messages, last):
    topics = []
    while topics[-1:] != [last]:
        topics += [topic for topic, _ in [next(messages)] if "availability" not in topic]
    return topics


def test_a_frozen_broker_gets_no_late_open(start, tmp_path, quick, monkeypatch):
    broker = Broker(start, tmp_path)
    publisher, messages = gate.Mqtt(broker.url), broker.messages()
    assert next(messages) == ("lpd/availability", b"online")
    publisher.put(passage("open"))
    assert topics_until(messages, "lpd/open") == ["lpd/open"]
    broker.server.send_signal(SIGSTOP)
    monkeypatch.setattr(reports, "LATEST", 0.2)
    publisher.put(passage("open"))
    time.sleep(0.5)
    broker.server.send_signal(SIGCONT)
    publisher.put(passage("leave"))
    publisher.close()
    assert topics_until(messages, "lpd/leave") == ["lpd/crop", "lpd/leave"] and publisher.failed


@pytest.mark.parametrize("limit", [2000, 15000])  # under the crop's size, and between that and its line's
def test_a_line_too_large_for_the_broker_goes_without_its_crop(start, tmp_path, quick, limit):
    broker = Broker(start, tmp_path, settings=f"max_packet_size {limit}\n")
    publisher = gate.Mqtt(broker.url)
    for kind in "enter", "open", "leave":
        publisher.put(passage(kind))
    publisher.close()
    topics = [topic for topic in topics_until(broker.messages(), "lpd/leave") if topic != "lpd/crop"]
    assert topics == ["lpd/enter", "lpd/leave"] and not publisher.failed  # no open is kept for an absent subscriber
