"""Mining and learning in turns: a second process harvests the next round's samples while this one learns."""

from __future__ import annotations

import multiprocessing
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from typing import Callable

import numpy as np

from ..job import Job, progress, say
from .learner import Learner
from .model import Cascade

Reap = Callable[[Cascade, np.random.Generator], Sequence[np.ndarray]]  # a round's samples for scout and judge
_CHECKPOINT_ROUNDS = 10
_reap: list[Reap] = []  # in the harvesting process, which inherits the pictures instead of being sent them


@dataclass
class Course:
    """Where training stands. `model` mines the next round, so it is one round behind the learners."""

    model: Cascade
    scout: Learner
    judge: Learner
    rounds_done: int = 0

    def current(self) -> Cascade:
        return replace(self.model, scout=self.scout.refiner(), judge=self.judge.refiner())


def _harvest(model: Cascade, rng: np.random.Generator) -> Sequence[np.ndarray]:
    return _reap[0](model, rng)


def run_rounds(job: Job, course: Course, reap: Reap, rounds: int, steps: int, peak_rate: float) -> Course:
    course = job.restore("refiners") or course
    done = np.linspace(0, 1, rounds * steps + 2)[1:-1].reshape(rounds, steps)
    rates = peak_rate * np.minimum(np.minimum(done / 0.02, 1), (1 - done) / 0.7)
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork"), _reap.append, (reap,)) as worker:
        for number in progress(range(first := course.rounds_done, rounds), "refiners"):
            if number == first:
                pending = worker.submit(_harvest, course.model, job.rng("harvest", number))
            learners = course.scout, course.judge
            for learner, samples in zip(learners, pending.result()):
                learner.add(samples)
            course.model = course.current()
            if number + 1 < rounds:
                pending = worker.submit(_harvest, course.model, job.rng("harvest", number + 1))
            scout, judge = (learner.learn(rates[number], job.rng("learn", number)) for learner in learners)
            say(f"round {number + 1}/{rounds}: loss {scout:.3f} for the scout, {judge:.3f} for the judge")
            course.rounds_done += 1
            if course.rounds_done % _CHECKPOINT_ROUNDS == 0 or course.rounds_done == rounds:
                job.save("refiners", course)
    return course
