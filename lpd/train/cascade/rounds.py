"""Mining and learning in turns: a second process mines the next round's samples while this one learns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Callable

import numpy as np

from ..ahead import ahead
from ..job import Job, progress, say
from .model import Cascade
from .network_trainer import NetworkTrainer, learning_rates

Mine = Callable[[Cascade, np.random.Generator], Sequence[np.ndarray]]  # a round's samples for scout and judge
_CHECKPOINT_ROUNDS = 10


@dataclass
class TrainState:
    start: Cascade  # all but its refiners stays
    scout: NetworkTrainer
    judge: NetworkTrainer
    rounds_done: int = 0

    def model(self) -> Cascade:
        return replace(self.start, scout=self.scout.refiner(), judge=self.judge.refiner())

    def add(self, samples: Sequence[np.ndarray]) -> None:
        self.scout.add(samples[0])
        self.judge.add(samples[1])

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = {"rounds done": np.array(self.rounds_done)}
        for name, trainer in ("scout:", self.scout), ("judge:", self.judge):
            arrays |= {name + key: value for key, value in trainer.arrays().items()}
        return arrays

    def load(self, arrays: dict[str, np.ndarray]) -> None:
        self.rounds_done = int(arrays["rounds done"])
        for name, trainer in ("scout:", self.scout), ("judge:", self.judge):
            trainer.load({key.removeprefix(name): value for key, value in arrays.items() if key.startswith(name)})


def run_rounds(job: Job, state: TrainState, mine: Mine, rounds: int, steps: int, peak_rate: float) -> None:
    if saved := job.restore("refiners"):
        state.load(saved)
    else:
        state.add(mine(state.start, job.rng("mining")))
    rates = learning_rates(rounds * steps, peak_rate).reshape(rounds, steps)
    with ahead(mine) as start:
        for number in progress(range(state.rounds_done, rounds), "refiners"):
            last = number + 1 == rounds
            pending = None if last else start(state.model(), job.rng("mining", number + 1))
            scout, judge = (each.learn(rates[number], job.rng("learn", number)) for each in (state.scout, state.judge))
            say(f"round {number + 1}/{rounds}: loss {scout:.3f} for the scout, {judge:.3f} for the judge")
            if pending:
                state.add(pending.result())
            state.rounds_done += 1
            if last or state.rounds_done % _CHECKPOINT_ROUNDS == 0:
                job.save("refiners", state.arrays())
