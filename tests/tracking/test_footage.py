"""Real plates in staged lanes, through a real encoder."""

import footage
import pytest


@pytest.fixture(scope="module")
def cast(data):
    pytest.importorskip("av")
    return footage.Cast(data / "val")


def is_right(name, seed, cast, detector):
    frames = footage.film(name, seed, cast)
    seen = footage.sightings(frames, detector)
    runs = [
        (*footage.entries(clip, detector), footage.findable(clip, seen)) for clip in footage.variations(frames).values()
    ]
    return any(runs[0][0]) and all(footage.is_right(*run) for run in runs)


@pytest.mark.parametrize("name", footage.SCENES)
def test_each_plate_is_one_passage_in_every_variation(name, cast, detector):
    """In most clips, that is: the detector's own mistakes spoil about one in twelve, and which depends on the model."""
    results = []
    while results.count(True) < 2:
        results.append(is_right(name, len(results), cast, detector))
        assert results.count(False) <= results.count(True) + 1 and results.count(False) < 3, results


def test_three_frames_are_enough(cast, detector):
    for seed in range(9):  # until the first car is found well
        frames = footage.film("fast", seed, cast)
        seen = footage.sightings(frames, detector)
        if all(seen[id(pixels)][0] for _, pixels, _ in frames[22:29]):
            break
    glimpse = [frame if 24 <= i < 27 else (frame[0], *frames[0][1:]) for i, frame in enumerate(frames)]
    assert footage.entries(glimpse, detector) == ([[frames[26][0]], []], 0)
