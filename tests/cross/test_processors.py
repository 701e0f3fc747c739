"""Other processors, emulated, find the host's plates. `make check-cross` builds the programs."""

import os
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from lpd.train.render import demo_scene

ROOT = Path(__file__).parents[2]
BUILD = ROOT / os.environ.get("LPD_BUILD", "build")
MODELS = tuple(sorted((ROOT / "models").glob("*.lpd")))
# The build, the emulator with its processor, and the instruction set that must be chosen there.
PROCESSORS = {
    "Cortex-A53": ("aarch64-linux-gnu", "qemu-aarch64 -cpu cortex-a53", "neon"),
    "Cortex-A76": ("aarch64-linux-gnu", "qemu-aarch64 -cpu cortex-a76", "dotprod"),
    "Cortex-A7": ("arm-linux-gnueabihf", "qemu-arm -cpu cortex-a7", "neon"),
    "ARMv7 without NEON": ("arm-linux-gnueabihf", "qemu-arm -cpu cortex-a9,neon=off", "scalar"),
    "Atom N270": ("i686-linux-gnu", "qemu-i386 -cpu n270", "ssse3"),
    "Opteron": ("", "qemu-x86_64 -cpu Opteron_G2", "sse2"),
}


@cache
def run(processor, program, *arguments):
    target, emulator, _ = PROCESSORS.get(processor, ("", "", ""))
    libraries = ["-L", f"/usr/{target}", "-E", f"LD_LIBRARY_PATH=/usr/{target}/lib"] if target else []
    command = [*emulator.split(), *libraries, BUILD / target / "programs" / program, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=300).stdout.splitlines()


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    path = tmp_path_factory.mktemp("cross") / "frames"
    np.array([demo_scene(np.random.default_rng(seed))[0][..., 1] for seed in range(3)]).tofile(path)
    return path


@pytest.mark.parametrize("processor", PROCESSORS)
def test_kernels_match_the_scalar_ones(processor):
    assert run(processor, "c/kernels")[0].startswith(PROCESSORS[processor][2])


@pytest.mark.parametrize("processor", PROCESSORS)
def test_every_format_gives_the_hosts_plates(processor):
    assert run(processor, "c/guard_pages", *MODELS) == run("host", "c/guard_pages", *MODELS)


@pytest.mark.parametrize("processor", PROCESSORS)
def test_whole_scenes_give_the_hosts_plates(processor, frames):
    arguments = ROOT / "models/cascade.lpd", frames, 640, 480, 3
    (isa, *plates), (_, *expected) = (run(where, "bench/repeat", *arguments) for where in (processor, "host"))
    assert isa == PROCESSORS[processor][2]
    assert len(expected) >= 3
    assert plates == expected
