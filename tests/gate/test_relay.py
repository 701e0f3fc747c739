"""A relay on one of gpiozero's mock pins."""

import time

import gpiozero
import pytest
from gate.passing import passage
from gpiozero.pins.mock import MockFactory

import lpd
from lpd import gate
from lpd.gate import relay


@pytest.fixture
def pin(monkeypatch):
    monkeypatch.setattr(relay, "PULSE", 0.02)
    monkeypatch.setattr(relay, "GAP", 0.01)
    monkeypatch.setattr(gpiozero.Device, "pin_factory", factory := MockFactory())
    yield factory.pin(17)
    factory.reset()


def levels(pin):
    return [change.state for change in pin.states]


def test_one_whole_pulse_for_each_open_and_off_at_the_end(pin):
    with gate.Sinks([gate.Relay("gpio:17")]) as sinks:
        assert (pin.function, pin.state) == ("output", False)
        sinks.put(*(passage(kind, name="Alice") for kind in ("enter", "read", "deny", "open", "open", "leave")))
    assert levels(pin) == [False, True, False, True, False] and not sinks.failed
    assert min(pin.states[2].timestamp, pin.states[4].timestamp) >= 0.02


def test_a_board_that_switches_on_at_a_low_level(pin):
    with gate.Sinks([gate.Relay("gpio:17:low")]) as sinks:
        assert pin.state
        pin.clear_states()
        sinks.put(passage("open"))
    assert levels(pin)[:3] == [True, False, True]


def test_a_frame_from_too_long_ago_opens_nothing(pin, caplog):
    sink, report = gate.Relay("gpio:17"), passage("open")
    report.arrival = time.monotonic() - 5.1
    sink.put(report)
    sink.close()
    assert levels(pin) == [False] and sink.counts() == {"relay_failures": 1} and "too late" in caplog.text


def test_the_relay_comes_before_any_disk_or_receiver(pin):
    class Slow(gate.Pictures):
        def put(self, report):
            for _ in range(3000):
                if True in levels(pin):
                    return
                time.sleep(0.01)
            pytest.fail("the relay waits for a picture to be saved")

    with gate.Sinks([Slow(), gate.Relay("gpio:17")]) as sinks:
        sinks.put(passage("read"), passage("open"))


@pytest.mark.parametrize("address", ["gpio:", "gpio:99", "17", "gpio:17:high", "mqtt://127.0.0.1", ""])
def test_a_senseless_address_is_refused_at_the_start(pin, address):
    with pytest.raises(lpd.OptionError):
        gate.Relay(address)
