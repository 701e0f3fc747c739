"""Instructions for a 720p luma frame on emulated ARM processors, after `make cross`.

python tests/bench/instructions.py PLUGIN.so

The qemu plugin must end by printing the number of guest instructions to standard error.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import scenes

ROOT = Path(__file__).parents[2]
PROCESSORS = {"cortex-a53": "aarch64-linux-gnu", "cortex-a76": "aarch64-linux-gnu", "cortex-a7": "arm-linux-gnueabihf"}


def count(processor, frames, repeats):
    target = PROCESSORS[processor]
    emulator = [f"qemu-{target.partition('-')[0]}", "-cpu", processor, "-L", f"/usr/{target}", "-plugin", sys.argv[1]]
    program = [ROOT / "build" / target / "programs/bench/repeat", ROOT / "models/cascade.lpd", frames, "1280", "720"]
    result = subprocess.run([*emulator, *program, str(repeats)], check=True, capture_output=True, text=True)
    return int(result.stderr.split()[-1])


if __name__ == "__main__":
    lumas = np.array([scenes.as_format(frame, "gray") for frame in scenes.ordinary((1280, 720))])
    with tempfile.NamedTemporaryFile() as file:
        lumas.tofile(file.name)
        for name in PROCESSORS:
            each = (count(name, file.name, 1 + len(lumas)) - count(name, file.name, 1)) / len(lumas)
            print(f"{name}: {each / 1e6:.1f} M instructions, the mean over {scenes.SOURCE}")
