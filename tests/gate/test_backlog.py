"""The order of publishing, on a clock of the test's own."""

import random
from collections import Counter

import pytest

from lpd.gate.backlog import TRIES, Backlog, Message


def serve(backlog, answer, start, seconds):
    """Each try's time and message. `answer` is True, False, or None for a receiver that cannot be reached."""
    tries = []
    for now in (start + step / 10 for step in range(10 * seconds)):
        if message := backlog.take(now):
            result = answer(message)
            if result is None:
                backlog.put_back(message, now)
                continue
            tries.append((now, message))
            backlog.done(message, True) if result else backlog.failed(message, now)
    return tries


@pytest.mark.parametrize("failure", [None, False])
def test_an_outage_of_either_kind_loses_no_line(failure):
    backlog, messages = Backlog(), [Message(str(number), b"{}") for number in range(20)]
    for message in messages:
        backlog.add(message, 0)
    assert len(serve(backlog, lambda _: failure, 0, 600)) == (0 if failure is None else 20 * TRIES)
    assert backlog.held_up(600) == 20
    backlog.add(Message("status", b"{}"), 600)
    delivered = [message for _, message in serve(backlog, lambda _: True, 600, 5)]
    assert [message for message in delivered if message.topic != "status"] == messages
    assert not backlog and not backlog.lost


@pytest.mark.parametrize("seed", range(20))
def test_every_message_is_accounted_for_and_no_pulse_repeats(seed):
    rng, backlog, tries = random.Random(seed), Backlog(), []
    for second in range(60):
        is_pulse = rng.random() < 0.3
        backlog.add(Message("", b"{}", is_pulse=is_pulse, deadline=1e9 if is_pulse and second % 2 else 1e999), second)
        tries += serve(backlog, lambda _: rng.choice([None, False, False, True]), second, 1)
    backlog.recall()
    tries += serve(backlog, lambda _: True, 60, 20)
    counts = Counter(message for _, message in tries)
    assert len(counts) == 60 == backlog.delivered + backlog.lost and not backlog
    assert all(count <= (1 if message.is_pulse else TRIES + 1) for message, count in counts.items())


def test_an_open_keeps_its_place_only_while_the_queue_moves():
    backlog = Backlog()
    for number, topic in enumerate(["enter", "read", "open", "leave"]):
        backlog.add(Message(topic, b"", deadline=5 if topic == "open" else 1e999), number / 1000)
    assert backlog.take(0.01).topic == "enter" and not backlog.take(0.01, only_urgent=True)
    assert [backlog.take(1).topic for _ in range(3)] == ["open", "read", "leave"]
