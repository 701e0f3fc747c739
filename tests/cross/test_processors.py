"""Other processors, emulated, find the host's plates. `make check-cross` builds the programs."""

import os
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import build_ffi
from lpd.train.render import demo_scene

ROOT = Path(__file__).parents[2]
BUILD = ROOT / os.environ.get("LPD_BUILD", "build")
MODELS = tuple(sorted((ROOT / "models").glob("*.lpd")))
# The folder of each build's C library.
SYSROOTS = {
    "aarch64-linux-gnu": "/usr/aarch64-linux-gnu",
    "aarch64-clang": "/usr/aarch64-linux-gnu",
    "arm-linux-gnueabihf": "/usr/arm-linux-gnueabihf",
    "armv6-gcc": "/usr/arm-linux-gnueabi",
    "armv6-clang": "/usr/arm-linux-gnueabi",
    "i686-linux-gnu": "/usr/i686-linux-gnu",
}
# The build, the emulator with its processor, and the instruction sets that must be offered there, the chosen first.
PROCESSORS = {
    "Cortex-A53": ("aarch64-linux-gnu", "qemu-aarch64 -cpu cortex-a53", "neon scalar"),
    "Cortex-A76": ("aarch64-linux-gnu", "qemu-aarch64 -cpu cortex-a76", "dotprod neon scalar"),
    "Cortex-A53, clang": ("aarch64-clang", "qemu-aarch64 -cpu cortex-a53", "neon scalar"),
    "Cortex-A76, clang": ("aarch64-clang", "qemu-aarch64 -cpu cortex-a76", "dotprod neon scalar"),
    "Cortex-A7": ("arm-linux-gnueabihf", "qemu-arm -cpu cortex-a7", "neon dsp scalar"),
    "ARMv7 without NEON": ("arm-linux-gnueabihf", "qemu-arm -cpu cortex-a9,neon=off", "dsp scalar"),
    "Pi Zero": ("armv6-gcc", "qemu-arm -cpu arm1176", "dsp scalar"),
    "Pi 2, built for ARMv6": ("armv6-gcc", "qemu-arm -cpu cortex-a7", "neon dsp scalar"),
    "Pi Zero, clang": ("armv6-clang", "qemu-arm -cpu arm1176", "dsp scalar"),
    "Pi 2, built for ARMv6, clang": ("armv6-clang", "qemu-arm -cpu cortex-a7", "neon dsp scalar"),
    "Atom N270": ("i686-linux-gnu", "qemu-i386 -cpu n270", "ssse3 sse2 scalar"),
    "Opteron": ("", "qemu-x86_64 -cpu Opteron_G2", "sse2 scalar"),
    "SIMDe": ("simde", "", "avx512 avxvnni avx2 ssse3 sse2 scalar"),
}
# The slowest check leaves these out: another processor runs all of the same build's instruction sets.
COVERED = {"Cortex-A53, clang", "Pi Zero", "Pi Zero, clang"}


@cache
def run(processor, program, *arguments):
    build, emulator, _ = PROCESSORS.get(processor, ("", "", ""))
    libraries = ["-L", SYSROOTS[build], "-E", f"LD_LIBRARY_PATH={SYSROOTS[build]}/lib"] if build in SYSROOTS else []
    command = [*emulator.split(), *libraries, BUILD / build / "programs" / program, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=300).stdout.splitlines()


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    path = tmp_path_factory.mktemp("cross") / "frames"
    np.array([demo_scene(np.random.default_rng(seed))[0][..., 1] for seed in range(3)]).tofile(path)
    return path


@pytest.mark.parametrize("processor", PROCESSORS)
def test_kernels_match_the_scalar_ones(processor):
    assert run(processor, "c/kernels") == [f"{PROCESSORS[processor][2]} agree"]


@pytest.mark.parametrize("processor", [name for name in PROCESSORS if name not in COVERED])
def test_every_format_gives_the_hosts_plates(processor):
    assert run(processor, "c/guard_pages", *MODELS) == run("host", "c/guard_pages", *MODELS)


@pytest.mark.parametrize("processor", PROCESSORS)
def test_whole_scenes_give_the_hosts_plates(processor, frames):
    arguments = ROOT / "models/cascade.lpd", frames, 640, 480, 3
    (isa, *plates), (_, *expected) = (run(where, "bench/repeat", *arguments) for where in (processor, "host"))
    assert isa == PROCESSORS[processor][2].split()[0]
    assert len(expected) >= 3
    assert plates == expected


@pytest.mark.parametrize(
    ("model", "chosen"),
    [
        ("Dhyana", "avx2"),  # Hygon
        ("Haswell,vendor=CentaurHauls", "avx2"),  # Zhaoxin
        ("Nehalem,vendor=CentaurHauls", "ssse3"),
        ("Haswell,xsave=off", "ssse3"),  # a system that does not save the wide registers
    ],
)
def test_an_x86_is_judged_by_its_features_whoever_made_it(model, chosen, frames):
    program = [BUILD / "programs/bench/repeat", ROOT / "models/cascade.lpd", frames, "640", "480", "0"]
    assert subprocess.check_output(["qemu-x86_64", "-cpu", model, *program], text=True).split() == [chosen]


def test_the_python_build_has_neon_with_clang_for_armv6(tmp_path, monkeypatch):
    monkeypatch.setenv("CC", "clang --target=arm-linux-gnueabihf -march=armv6 -mfpu=vfp")
    sources, (neon,) = build_ffi.core_files(tmp_path)
    assert "neon.c" not in [source.name for source in sources]
    assert "vtbl.8" in subprocess.check_output(["arm-linux-gnueabihf-objdump", "-d", neon], text=True)
