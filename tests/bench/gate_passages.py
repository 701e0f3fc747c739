"""Whether rendered passages each give one enter and one leave, and how soon.

python tests/bench/gate_passages.py [FIRST_SEED [SEEDS [MODEL]]]     each seed is 20 passages
"""

import sys
from collections import Counter
from pathlib import Path

import lpd

sys.path.insert(0, str(Path(__file__).parents[1]))
import lanes


def main(first="0", seeds="10", model="cascade"):
    detector, tally, delays = lpd.Detector(model), Counter(), Counter()
    for seed in range(int(first), int(first) + int(seeds)):
        for kind in lanes.KINDS:
            clip = lanes.clip(kind, seed)
            passages, false = lanes.follow(clip, detector)
            tally.update(passages=len(passages), right=sum(p.is_right for p in passages), false=false)
            found = [passage for passage in passages if passage.findable is not None]
            tally.update(findable=len(found), right_of_findable=sum(p.is_right for p in found))
            late = [max(passage.entered[0] - passage.findable, 0) for passage in found if passage.entered]
            delays.update(late)
            if false or not all(passage.is_right for passage in passages) or max(late, default=0) > 3:
                print(f"seed {seed}, {kind}, {clip.rate} frames/s: {false} false, {passages}", flush=True)
    print(f"one enter and one leave: {tally['right']} of {tally['passages']} passages")
    print(
        f"  of those that a full search finds in 3 frames running: {tally['right_of_findable']} of {tally['findable']}"
    )
    print(f"passages that were no plate: {tally['false']}")
    print(f"frames from findable to enter, and how often: {sorted(delays.items())}")


if __name__ == "__main__":
    main(*sys.argv[1:])
