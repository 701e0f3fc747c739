"""The messages that wait to be published, and whose turn it is."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass

MOST_WAITING = 8_000_000  # bytes
TRIES = 3  # before a message is set aside
RETRY = 0.5  # seconds
IN_TURN = 0.1  # seconds for which an urgent message keeps its place in the order
HELD_UP = 2.0  # seconds, after which a message counts as part of the backlog


@dataclass(eq=False)
class Message:
    topic: str  # the line's event, or "plates"
    body: bytes
    crop: bytes = b""
    body_without_crop: bytes = b""
    is_pulse: bool = False  # a barrier may open on it, so it is never sent twice
    deadline: float = math.inf  # with one, it is urgent, and is not sent after it
    made: float = 0.0
    due: float = 0.0  # when it may be tried again
    tries: int = 0

    @property
    def is_urgent(self) -> bool:
        return self.deadline < math.inf

    @property
    def size(self) -> int:
        return len(self.body) + len(self.crop) + len(self.body_without_crop)


class Backlog:
    """Messages go in order. One that keeps failing is set aside, and gets a last try once another has gone through.

    So neither one bad message nor a receiver that fails them all for an hour costs any other message.
    """

    def __init__(self) -> None:
        self._aside: deque[Message] = deque()
        self._waiting: deque[Message] = deque()
        self._urgent: deque[Message] = deque()
        self._taken: set[Message] = set()
        self._bytes = self.delivered = self.lost = 0

    def __len__(self) -> int:
        return len(self._aside) + len(self._waiting) + len(self._urgent) + len(self._taken)

    def held_up(self, now: float) -> int:
        parts = self._aside, self._waiting, self._urgent, self._taken
        return sum(now - message.made > HELD_UP for part in parts for message in part)

    def add(self, message: Message, now: float) -> bool:
        """Returns whether there was room. If not, the oldest were lost."""
        message.made, lost = now, self.lost
        while self._bytes + message.size > MOST_WAITING and (oldest := self._aside or self._waiting):
            self._pop(oldest)
            self.lost += 1
        self._queue_of(message).append(message)
        self._bytes += message.size
        return self.lost == lost

    def take(self, now: float, only_urgent: bool = False) -> Message | None:
        """The next to be sent, if one is due. Follow it with `done`, `failed` or `put_back`."""
        urgent, waiting = self._urgent, self._waiting
        if urgent and now >= urgent[0].due:
            is_next = not (only_urgent or (waiting and waiting[0].made <= urgent[0].made))
            if is_next or now >= urgent[0].made + IN_TURN:
                return self._hand_out(urgent)
        return self._hand_out(waiting) if waiting and now >= waiting[0].due and not only_urgent else None

    def pause(self, only_urgent: bool = False) -> float | None:
        """How long to wait before `take` is worth asking again, unless there is nothing to take."""
        return IN_TURN / 4 if self._urgent else RETRY / 2 if self._waiting and not only_urgent else None

    def done(self, message: Message, is_delivered: bool) -> None:
        self._taken.remove(message)
        self.delivered, self.lost = self.delivered + is_delivered, self.lost + (not is_delivered)
        if is_delivered:
            self.recall()

    def failed(self, message: Message, now: float) -> bool:
        """The receiver may have got it. Returns whether it will be tried again."""
        message.tries += 1
        if message.is_pulse or message.tries > TRIES:
            self.done(message, is_delivered=False)
            return False
        self.put_back(message, now)
        if message.tries == TRIES:
            self._aside.append(self._waiting.popleft())
        return True

    def put_back(self, message: Message, now: float) -> None:
        """Nothing of it has reached the receiver."""
        self._taken.remove(message)
        self._queue_of(message).appendleft(message)
        self._bytes, message.due = self._bytes + message.size, now + RETRY

    def recall(self) -> None:
        """Gives those that were set aside their last try."""
        self._waiting.extendleft(reversed(self._aside))
        self._aside.clear()

    def _queue_of(self, message: Message) -> deque[Message]:
        return self._urgent if message.is_urgent else self._waiting

    def _hand_out(self, queue: deque[Message]) -> Message:
        message = self._pop(queue)
        self._taken.add(message)
        return message

    def _pop(self, queue: deque[Message]) -> Message:
        self._bytes -= queue[0].size
        return queue.popleft()
