"""Mining and learning in turns. The judge learns on one core; the other mines the next round and teaches the scout."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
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
        for trainer, samples in zip((state.scout, state.judge), mine(state.start, job.rng("mining"))):
            trainer.add(samples)
    rates = learning_rates(rounds * steps, peak_rate).reshape(rounds, steps)

    def teach_scout(number: int, mining: Future[Sequence[np.ndarray]] | None) -> float:
        if mining:
            state.scout.add(mining.result()[0])
        return state.scout.learn(rates[number], job.rng("learn", number))

    with ahead(mine) as start, ThreadPoolExecutor(1) as beside:
        for number in progress(range(state.rounds_done, rounds), "refiners"):
            last = number + 1 == rounds
            mining = None if last else start(state.model(), job.rng("mining", number + 1))
            scout = beside.submit(teach_scout, number, mining)
            judge = state.judge.learn(rates[number], job.rng("learn", number))
            say(f"round {number + 1}/{rounds}: loss {scout.result():.3f} for the scout, {judge:.3f} for the judge")
            if mining:
                state.judge.add(mining.result()[1])
            state.rounds_done += 1
            if last or state.rounds_done % _CHECKPOINT_ROUNDS == 0:
                job.save("refiners", state.arrays())
