"""Emulated Cortex-M processors give the host's results. `make check-mcu` builds the programs."""

import os
import subprocess
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

from lpd.train.render import demo_scene

ROOT = Path(__file__).parents[2]
BUILD = ROOT / os.environ.get("LPD_BUILD", "build")
# QEMU's board, the instructions for each tick of its clock, and the instruction set that must be chosen.
PROCESSORS = {"cortex-m55": ("mps3-an547", 31.25, "helium"), "cortex-m7": ("mps2-an500", 40, "dsp")}
each_processor = pytest.mark.parametrize("processor", PROCESSORS)


def run(processor, program, folder):
    """The program's lines, and apart from them the costs that it prints as `# NAME NUMBER`."""
    command = [BUILD / processor / "mcu" / program]
    if processor:
        board = PROCESSORS[processor][0]
        command[:0] = f"qemu-system-arm -M {board} -nic none -display none -semihosting -icount shift=0 -kernel".split()
    result = subprocess.run(command, cwd=folder, input="", capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr
    lines, costs = [], defaultdict(list)
    for line in result.stdout.splitlines():
        if line.startswith("# "):
            name, number = line[2:].rsplit(" ", 1)
            costs[name].append(int(number))
        else:
            lines.append(line)
    return lines, costs


def millions(processor, ticks):
    return np.multiply(ticks, PROCESSORS[processor][1] / 1e6)


@each_processor
def test_kernels_match_the_scalar_ones(processor, tmp_path):
    assert run(processor, "kernels", tmp_path)[0] == [f"{PROCESSORS[processor][2]} scalar agree"]


@each_processor
def test_a_scene_gives_the_hosts_plates_and_texts_for_less_than_scalar_code(processor, tmp_path):
    demo_scene(np.random.default_rng(0))[0][..., 1].copy().tofile(tmp_path / "frames")
    isa = PROCESSORS[processor][2]
    expected = [line.partition(" ")[2] for line in run("", "stages", tmp_path)[0] if line.startswith("scalar ")]
    lines, costs = run(processor, "stages", tmp_path)
    assert expected
    assert lines == [f"{name} {plate}" for name in (isa, "scalar") for plate in expected]
    for stage in "search", "look":
        fast, plain = (millions(processor, costs[f"{name} {stage}"]).mean() for name in (isa, "scalar"))
        print(f"\n{processor}: a {stage} takes {fast:.1f} M instructions, and {plain:.1f} M in scalar code", end="")
        assert fast < plain * (0.15 if isa == "helium" else 0.6)
