"""Whether real plates in staged lanes each give one passage, and how soon. It needs LPD_DATA and PyAV.

python tests/bench/gate_footage.py [FIRST_SEED [SEEDS [MODEL]]]     each seed is a clip of each scene
"""

import os
import sys
from pathlib import Path

import numpy as np

import lpd

sys.path.insert(0, str(Path(__file__).parents[1]))
import footage

PROMPT = 0.301  # seconds, with room for rounding


def main(first="16", seeds="4", model="cascade"):
    detector, cast = lpd.Detector(model), footage.Cast(Path(os.environ["LPD_DATA"], "val"))
    runs, delays = [], []
    for name in footage.SCENES:
        right = []
        for seed in range(int(first), int(first) + int(seeds)):
            frames = footage.film(name, seed, cast)
            seen = footage.sightings(frames, detector)
            for title, clip in footage.variations(frames).items():
                (times, false), starts = footage.entries(clip, detector), footage.findable(clip, seen)
                right.append(footage.is_right(times, false, starts))
                if not right[-1]:
                    print(f"  {name} {seed}, {title}: {[len(own) for own in times]} passages, and {false} of no plate")
                if clip is frames and clip[1][0] <= 0.1:
                    waits = [own[0] - start for own, start in zip(times, starts) if own and start is not None]
                    delays += waits
                    if max(waits, default=0) > PROMPT:
                        print(f"  {name} {seed}: an enter after {max(waits):.1f} s")
        print(f"{name}: {sum(right)} of {len(right)} runs right", flush=True)
        runs += right
    print(f"in all: {sum(runs)} of {len(runs)}, {np.mean(runs):.1%}")
    prompt = sum(delay <= PROMPT for delay in delays)
    print(f"from findable to enter: median {np.median(delays):.2f} s; within 0.3 s for {prompt} of {len(delays)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
