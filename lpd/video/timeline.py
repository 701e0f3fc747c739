"""Frames' numbers and times, which never go back whatever a stream's stamps do, and the cap on their rate."""

from __future__ import annotations

from collections import deque

from .source import BURST, Packet, Stream

_LONGEST_HICCUP = 2.0  # seconds by which a camera's frames keep their spacing when the network holds them up
_HASTE = 1.01  # draws their times back to the clock


class Timeline:
    def __init__(self, fps: float | None) -> None:
        self.number, self.time = -1, 0.0
        self._period, self._due = 1 / fps if fps else 0.0, 0.0
        self._stream: Stream | None = None
        self._stamp: float | None = None
        self._stamps: deque[float] = deque(maxlen=32)  # of packets whose frames the decoder may have skipped

    def expects(self, packet: Packet) -> bool:
        """Whether a packet's frame may be taken."""
        if self._time_of(packet, packet.stamp) + 1e-5 >= self._due:
            return True
        if packet.stamp is not None:
            self._stamps.append(packet.stamp)
        return False

    def advance(self, packet: Packet, stamp: float | None) -> None:
        """Moves on to the next frame, which came with that packet."""
        if self._stamps and stamp is not None and self._stamp is not None:
            if stamp < self._stamp:
                self._stamps.clear()
            self.number += sum(self._stamp < skipped < stamp for skipped in self._stamps)
        self.number, self.time = self.number + 1, self._time_of(packet, stamp)
        self._stream, self._stamp = packet.stream, stamp

    def take(self, time: float) -> bool:
        if time + 1e-5 < self._due:
            return False
        # A steady beat keeps the mean rate, and after a pause it starts afresh.
        self._due = (self._due if time < self._due + self._period else time) + self._period
        return True

    def _time_of(self, packet: Packet, stamp: float | None) -> float:
        stream, arrival = packet.stream, packet.arrival
        step = stream.period
        if stamp is not None and self._stamp is not None and stamp > self._stamp:
            step = stamp - self._stamp
        if not stream.live:
            return self.time + step if self._stream else 0.0
        if stamp is None or stream is not self._stream:
            return max(self.time, arrival)
        if stream.bursts:
            return max(self.time + step, arrival - BURST)
        return max(self.time, min(self.time + _HASTE * step, arrival), arrival - _LONGEST_HICCUP)
