"""The tracker with the default model: rendered lanes, and real plates in staged ones through a real encoder.

The detector's own mistakes spoil a few clips, and which ones depends on the model. So these ask for most, not all.
"""

import footage
import lanes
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
    results = []
    while results.count(True) < 2:
        results.append(is_right(name, len(results), cast, detector))
        assert results.count(False) < 4, results


def test_rendered_passages_enter_promptly_and_leave_once(detector):
    clips = [lanes.follow(lanes.clip(kind, 1, rate=10), detector) for kind in lanes.KINDS]
    found = [passage for passages, _ in clips for passage in passages if passage.findable is not None]
    wrong = [passage for passage in found if not passage.is_right or passage.entered[0] - passage.findable > 3]
    assert len(found) >= 15 and len(wrong) + sum(false for _, false in clips) <= 2, clips


def test_three_frames_are_enough(cast, detector):
    for seed in range(9):  # until the first car is found well
        frames = footage.film("fast", seed, cast)
        seen = footage.sightings(frames, detector)
        if all(seen[id(pixels)][0] for _, pixels, _ in frames[22:29]):
            break
    glimpse = [frame if 24 <= i < 27 else (frame[0], *frames[0][1:]) for i, frame in enumerate(frames)]
    assert footage.entries(glimpse, detector) == ([[frames[26][0]], []], 0)
