"""CPU time and memory for each stage, option and hard scene, as rows for docs/performance.md, which shows most.

python tests/bench/speed.py [SECTION ...]

The sections are searches, stages, hard_scenes, tracker, command and memory.
"""

import ctypes
import itertools
import os
import sys
import tempfile
import time
from contextlib import redirect_stdout
from functools import partial
from importlib import import_module
from pathlib import Path
from unittest import mock

import numpy as np
import scenes
from PIL import Image
from sections import run_sections

import lpd
from lpd._native import ffi, lib
from lpd.frames import image_view
from lpd.model import load_model, read_model
from lpd.train.records import KERNELS

SIZES = (640, 480), (1280, 720), (1920, 1080), (3840, 2160)


def milliseconds(call, frames, rounds=3, prepare=lambda frame: frame):
    """The median over frames of each one's best round. A frame is copied first, as fresh as from a decoder."""
    spent = np.empty((rounds, len(frames)))
    for (turn, index), _ in np.ndenumerate(spent):
        argument = prepare(frames[index].copy())
        start = time.thread_time()
        call(argument)
        spent[turn, index] = time.thread_time() - start
    return 1000 * float(np.median(spent.min(0)))


def row(name, values):
    cells = (f"{value:.{0 if value >= 9.95 else 1 if value >= 0.995 else 2}f}" for value in values)
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def ordinary_row(name, call, rounds=3, format="rgb"):
    frames = ([scenes.as_format(frame, format) for frame in scenes.ordinary(size)] for size in SIZES)
    row(name, [milliseconds(call, some, rounds) for some in frames])


def searches():
    ordinary_row("An RGB frame", lpd.Detector().detect)
    for format in "gray", "i420", "rgba":
        ordinary_row(f"`{format}`", partial(lpd.Detector().detect, format=format), format=format)
    for isa in map(ffi.string, itertools.takewhile(bool, map(lib.lpd_isa_name, itertools.count(1)))):
        if isa != b"scalar":
            with mock.patch.dict(os.environ, LPD_ISA=isa.decode()):
                detector = lpd.Detector()
            ordinary_row(f"`LPD_ISA={detector.isa}`", detector.detect, 2)
    ordinary_row("`min_size=16`", lpd.Detector(min_size=16).detect, 2)
    ordinary_row("`read=True`", lpd.Detector(read=True).detect)
    for model in "columns", "texture":
        ordinary_row(f"`{model}`", lpd.Detector(model).detect, 2)


def time_stages(frames, cascade):
    pyramid, proposals = ffi.new("lpd_pyramid *"), ffi.new("lpd_proposals *")

    def build(frame):
        image, _owner = image_view(frame)
        smallest = lib.lpd_default_min_size(image.width, image.height)
        lib.lpd_cascade_pyramid(pyramid, KERNELS, image, smallest, (image.width * image.height) ** 0.5)

    def scan(_):
        lib.lpd_proposals_scan(proposals, KERNELS, ffi.addressof(cascade, "ferns"), pyramid)

    read = milliseconds(lambda frame: frame.reshape(-1).view(np.uint64).max(), frames)
    shrink, search = milliseconds(build, frames), milliseconds(scan, frames, prepare=build)
    return shrink, search, milliseconds(lpd.Detector().detect, frames) - search - shrink, read


def stages():
    model = load_model(read_model("cascade"))
    cascade = ffi.cast("lpd_cascade *", model.body)
    names = "Luma and pyramid", "Channels and ferns", "Networks", "Only reading each byte once"
    for name, values in zip(names, zip(*(time_stages(scenes.ordinary(size), cascade) for size in SIZES))):
        row(name, values)
    for name in "scout", "judge":
        refiner = ffi.addressof(cascade, name)
        look = partial(lib.lpd_refine, refiner, KERNELS, ffi.new("lpd_pose *"))
        scratch = ffi.new("uint8_t[]", refiner.scratch_size)
        each = milliseconds(look, [np.zeros(1)] * 20, prepare=lambda _, scratch=scratch: scratch)
        bands = [(layer.filters.outputs, band) for layer in refiner.layers for band in layer.taps.bands]
        products = sum(16 * n * (b.pixels.end - b.pixels.first) * (b.groups.end - b.groups.first) for n, b in bands)
        print(f"{name}: {1000 * each:.1f} us for {products / 1e6:.2f} M multiply-adds, {products / each / 1e6:.0f} G/s")


def hard_scenes():
    drawn = [scenes.hard(size) for size in SIZES]

    def slowest(model, *names):
        detect = lpd.Detector(model).detect
        return [max(milliseconds(detect, [frames[name]]) for name in names) for frames in drawn]

    clutter = "noise", "foliage", "fence", "page of text"
    row("Noise, foliage, a fence or a page of text", slowest("cascade", *clutter))
    row("The worst of those for `columns`", slowest("columns", *clutter))
    row("A car park of 16 plates", slowest("cascade", "car park of 16"))


def tracked(frames):
    update, clock = lpd.Tracker().update, itertools.count()
    return milliseconds(lambda frame: update(frame, next(clock) / 25), frames)


def idle_lane(size):
    """One scene with a sensor's noise."""
    rng, still = np.random.default_rng(0), scenes.as_format(scenes.ordinary(size)[0], "gray")
    return [(still + 3 * rng.standard_normal(still.shape, np.float32)).clip(0, 255).astype(np.uint8) for _ in range(7)]


def tracker():
    row("A still, noisy, grey scene", [tracked(idle_lane(size)) for size in SIZES])
    row("A new RGB scene each time", [tracked(scenes.ordinary(size)) for size in SIZES])


def command_milliseconds(*arguments):
    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere), mock.patch.object(sys, "argv", ["", *arguments]):
        start = time.process_time()
        assert import_module("lpd.detect.__main__").main() == 0
        return 1000 * (time.process_time() - start)


def on_jpegs(paths, arguments, rounds):
    """The mean for a file, without loading the models."""
    whole, loading = (
        min(command_milliseconds(*inputs, *arguments) for _ in range(rounds)) for inputs in (paths, ["--version"])
    )
    return (whole - loading) / len(paths)


def command():
    with tempfile.TemporaryDirectory() as folder:
        files = {size: [] for size in SIZES}
        for size, paths in files.items():
            for index, frame in enumerate(scenes.ordinary(size)):
                paths.append(str(Path(folder, f"{size[0]}-{index}.jpg")))
                Image.fromarray(frame).save(paths[-1], quality=85)
        for arguments in (), ("--read",), ("--crops", folder), ("--draw", folder):
            name = f"`{arguments[0]}`" if arguments else "A JPEG file"
            row(name, [on_jpegs(paths, arguments, 3 if size[0] < 2000 else 1) for size, paths in files.items()])
        for option in "--aim", "--explain":
            row(f"`{option}`", [on_jpegs(paths[:1], (option, folder), 1) for paths in files.values()])


def memory():
    class Heap(ctypes.Structure):
        _fields_ = [(f"field{index}", ctypes.c_size_t) for index in range(10)]

    heap = ctypes.CDLL(None).mallinfo2
    heap.restype = Heap

    def workspace(frame):
        before, detector = heap(), lpd.Detector()
        detector.detect(frame)
        after = heap()
        return (after.field4 + after.field7 - before.field4 - before.field7) / 1e6  # mapped, and in use on the heap

    row("**A detector's memory**, in MB", [workspace(scenes.ordinary(size)[0]) for size in SIZES])


if __name__ == "__main__":
    print(f"Frames: {scenes.SOURCE}. Instruction set: {lpd.Detector().isa}.")
    run_sections(__doc__, searches, stages, hard_scenes, tracker, command, memory)
