"""Runs the programs that `make check-mcu` builds."""

import os
import subprocess
from collections import defaultdict
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
BUILD = ROOT / os.environ.get("LPD_BUILD", "build")
# QEMU's board, the instructions for each tick of its clock, and the instruction set that must be chosen.
PROCESSORS = {"cortex-m55": ("mps3-an547", 31.25, "helium"), "cortex-m7": ("mps2-an500", 40, "dsp")}


def run(processor, program, folder):
    """The program's lines, and apart from them the costs that it prints as `# NAME NUMBER`. "" is the host."""
    command = [BUILD / processor / "mcu" / program]
    if processor:
        board = PROCESSORS[processor][0]
        command[:0] = f"qemu-system-arm -M {board} -nic none -display none -semihosting -icount shift=0 -kernel".split()
    result = subprocess.run(command, cwd=folder, input="", capture_output=True, text=True, timeout=1800)
    assert result.returncode == 0, result.stdout + result.stderr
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
