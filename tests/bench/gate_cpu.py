"""The tracker's processor time for a 720p luma frame, as a share of a full search of the same frames.

python tests/bench/gate_cpu.py [MODEL]      with LPD_DATA set, on the real toll lane too
"""

import os
import sys
import time
from pathlib import Path

import numpy as np

import lpd

sys.path.insert(0, str(Path(__file__).parents[1]))
import lanes

SIZE = 1280, 720


def timed(results, times, call, picture, *arguments):
    picture = picture.copy()  # each call meets a frame just written, as from a camera
    start = time.thread_time()
    results.append(call(picture, *arguments))
    times.append(time.thread_time() - start)


def measure(name, frames, detector, wanted):
    """Counts the frames with (`wanted` true) or without a plate in a passage. Both calls go through Python."""
    tracker, frames = lpd.Tracker(detector), list(frames)
    events, tracking, plates, searching = [], [], [], []
    # Each takes a second of video in turn, so that neither runs in caches that the other has just warmed.
    for start in range(0, len(frames), 25):
        for seconds, picture in frames[start : start + 25]:
            timed(events, tracking, tracker.update, picture, seconds)
        for _, picture in frames[start : start + 25]:
            timed(plates, searching, detector.detect, picture)
    passages = np.cumsum([sum(1 if event.kind == "enter" else -1 for event in some) for some in events])
    counted = [i for i in range(1, len(frames)) if bool(passages[i] and plates[i]) == wanted]
    tracked, searched = 1e6 * np.array([tracking, searching])[:, counted].mean(1)
    count = len(counted)
    print(f"{name:52} {tracked:4.0f} us of {searched:4.0f}: {tracked / searched:4.0%} ({count} frames)")


def rendered(clip):
    return ((seconds, picture) for seconds, picture, _ in clip.frames())


def main(model="cascade"):
    detector = lpd.Detector(model)
    for rate, noise in ((25, 3), (25, 8), (5, 3)):
        clip = lanes.Clip(np.random.default_rng(0), rate, [], SIZE, noise=noise, seconds=300 / rate)
        measure(f"idle, rendered, {rate} frames/s, noise {noise}", rendered(clip), detector, False)
    for kind, rate in (("through", 25), ("stop", 25), ("two lanes", 25), ("through", 10), ("through", 5)):
        clip = lanes.clip(kind, 0, rate, SIZE)
        measure(f"following, rendered ({kind}), {rate} frames/s", rendered(clip), detector, True)
    if os.environ.get("LPD_DATA"):
        import av

        with av.open(os.path.join(os.environ["LPD_DATA"], "video/toll-lane.mp4")) as video:
            frames = [(frame.time, frame.to_ndarray(format="gray")) for frame in video.decode(video=0)]
        rng, still = np.random.default_rng(0), next(picture for seconds, picture in frames if seconds > 13.5)
        noisy = [(still + rng.normal(0, 3, still.shape)).clip(0, 255).astype(np.uint8) for _ in range(7)]
        idle = ((index / 25, noisy[index % 7]) for index in range(300))
        measure("idle, a toll lane frame, 25 frames/s, noise 3", idle, detector, False)
        measure("following, the toll lane clip", frames, detector, True)
        measure("the rest of that clip", frames, detector, False)


if __name__ == "__main__":
    main(*sys.argv[1:])
