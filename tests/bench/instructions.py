"""Instructions for a 720p luma frame on emulated ARM processors, after `make cross variant-armv6-gcc`.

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
# The processor, its C library, and the build.
PROCESSORS = [
    ("cortex-a53", "aarch64-linux-gnu", "aarch64-linux-gnu"),
    ("cortex-a76", "aarch64-linux-gnu", "aarch64-linux-gnu"),
    ("cortex-a7", "arm-linux-gnueabihf", "arm-linux-gnueabihf"),
    ("arm1176", "arm-linux-gnueabi", "armv6-gcc"),
]


def count(processor, target, build, frames, repeats):
    emulator = [f"qemu-{target.partition('-')[0]}", "-cpu", processor, "-L", f"/usr/{target}", "-plugin", sys.argv[1]]
    program = [ROOT / "build" / build / "programs/bench/repeat", ROOT / "models/cascade.lpd", frames, "1280", "720"]
    result = subprocess.run([*emulator, *program, str(repeats)], check=True, capture_output=True, text=True)
    return int(result.stderr.split()[-1])


if __name__ == "__main__":
    lumas = np.array([scenes.as_format(frame, "gray") for frame in scenes.ordinary((1280, 720))])
    with tempfile.NamedTemporaryFile() as file:
        lumas.tofile(file.name)
        for row in PROCESSORS:
            each = (count(*row, file.name, 1 + len(lumas)) - count(*row, file.name, 1)) / len(lumas)
            print(f"{row[0]}, built as {row[2]}: {each / 1e6:.1f} M instructions, the mean over {scenes.SOURCE}")
