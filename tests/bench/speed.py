"""CPU time for each stage, model, pixel format, instruction set, interface and hard scene.

python tests/bench/speed.py [SECTION ...]
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import scenes
from PIL import Image

import lpd
from lpd._native import ffi, lib
from lpd.frames import FORMATS, image_view
from lpd.model import SHIPPED_MODELS, load_model, read_model
from lpd.train.records import KERNELS

SIZES = (320, 240), (640, 480), (1280, 720), (1920, 1080), (3840, 2160)


def milliseconds(call, frames, rounds=5, prepare=lambda frame: frame):
    """The median over frames of each one's best round. A frame is copied first, as fresh as from a decoder."""
    spent = np.empty((rounds, len(frames)))
    for (turn, index), _ in np.ndenumerate(spent):
        argument = prepare(frames[index].copy())
        start = time.thread_time()
        call(argument)
        spent[turn, index] = time.thread_time() - start
    return 1000 * float(np.median(spent.min(0)))


def row(name, values, digits=2):
    cells = (f"{value:>11}" if isinstance(value, str) else f"{value:11.{digits}f}" for value in values)
    print(f"{name:32}{''.join(cells)}", flush=True)


def heading(name, sizes=SIZES):
    print()
    row(name, ["{}x{}".format(*size) for size in sizes])


def models():
    heading("ms, RGB, by model")
    for name in SHIPPED_MODELS:
        row(name, [milliseconds(lpd.Detector(name).detect, scenes.ordinary(size), 3) for size in SIZES])


def formats():
    heading("ms, by format")
    for name in FORMATS:
        frames = ([scenes.as_format(frame, name) for frame in scenes.ordinary(size)] for size in SIZES)
        row(name, [milliseconds(partial(lpd.Detector().detect, format=name), some, 3) for some in frames])


def instruction_sets():
    heading("ms, RGB, by instruction set", SIZES[:4])
    for index in range(8):
        if name := lib.lpd_isa_name(index):
            with mock.patch.dict(os.environ, LPD_ISA=ffi.string(name).decode()):
                detector = lpd.Detector()
            row(detector.isa, [milliseconds(detector.detect, scenes.ordinary(size), 2) for size in SIZES[:4]])


def time_stages(frames, cascade):
    pyramid, proposals = ffi.new("lpd_pyramid *"), ffi.new("lpd_proposals *")

    def build(frame):
        image, _owner = image_view(frame)
        smallest = lib.lpd_default_min_size(image.width, image.height)
        lib.lpd_cascade_pyramid(pyramid, KERNELS, image, smallest, (image.width * image.height) ** 0.5)

    def scan(_):
        lib.lpd_proposals_scan(proposals, KERNELS, ffi.addressof(cascade, "ferns"), pyramid)

    def channels(_):
        for level in pyramid.levels[0 : pyramid.count]:
            ring, plane = ffi.addressof(proposals, "channels"), ffi.addressof(level, "plane")
            lib.lpd_channels_start(ring, KERNELS, plane, proposals.edge_threshold)
            lib.lpd_channels_seek(ring, lib.lpd_windows_down(plane) - 1)

    read = milliseconds(lambda frame: frame.reshape(-1).view(np.uint64).max(), frames)
    shrink, search = milliseconds(build, frames), milliseconds(scan, frames, prepare=build)
    cells, whole = milliseconds(channels, frames, prepare=build), milliseconds(lpd.Detector().detect, frames)
    return shrink, cells, search - cells, whole - search - shrink, whole, read


def stages():
    heading("ms, RGB, by stage")
    model = load_model(read_model("cascade"))
    cascade = ffi.cast("lpd_cascade *", model.body)
    names = (
        "luma and pyramid",
        "channels",
        "ferns and peaks",
        "refiners and Python",
        "whole",
        "(reading the frame once)",
    )
    for name, values in zip(names, zip(*(time_stages(scenes.ordinary(size), cascade) for size in SIZES))):
        row(name, values, 3)
    for name in "scout", "judge":
        refiner = ffi.addressof(cascade, name)
        look = partial(lib.lpd_refine, refiner, KERNELS, ffi.new("lpd_pose *"))
        scratch = ffi.new("uint8_t[]", refiner.scratch_size)
        each = milliseconds(look, [np.zeros(1)] * 20, prepare=lambda _, scratch=scratch: scratch)
        bands = [(layer.filters.outputs, band) for layer in refiner.layers for band in layer.taps.bands]
        products = sum(16 * n * (b.pixels.end - b.pixels.first) * (b.groups.end - b.groups.first) for n, b in bands)
        print(f"{name}: {1000 * each:.1f} us for {products / 1e6:.2f} M multiply-adds, {products / each / 1e6:.0f} G/s")


def interfaces():
    heading("ms, RGB, by interface")
    workspace = lpd.Detector()._new_workspace()

    def core(view):
        lib.lpd_detect(workspace[0], view[0], *workspace[1:])

    def follow(frames):
        """Each frame is a new scene, which is the tracker's worst case."""
        tracker, clock = lpd.Tracker(), iter(range(10**6))
        return milliseconds(lambda frame: tracker.update(frame, next(clock) / 25), frames)

    for name, measure in {
        "C": partial(milliseconds, core, prepare=image_view),
        "Detector.detect": partial(milliseconds, lpd.Detector().detect),
        "lpd.detect": partial(milliseconds, lpd.detect),
        "Tracker, all pixels changing": follow,
        "command, for a JPEG": command_on_pictures,
    }.items():
        row(name, [measure(scenes.ordinary(size)) for size in SIZES])


def command_milliseconds(*arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "lpd.detect", *arguments], check=True, capture_output=True)
    return 1000 * (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2]))


def command_on_pictures(frames, options=(), repeats=None):
    """Without the start-up, which python_costs.py times."""
    with tempfile.TemporaryDirectory() as folder:
        for index, frame in enumerate(frames):
            Image.fromarray(frame).save(Path(folder, f"{index}.jpg"), quality=85)
        repeats = repeats or max(2, 10**7 // frames[0].size)
        many, few = (command_milliseconds(*[folder] * count, *options) for count in (1 + repeats, 1))
        return (many - few) / repeats / len(frames)


def hard_scenes():
    heading("rendered, times the median frame", SIZES[1:4])
    detect, ratios = lpd.Detector().detect, {}
    for size in SIZES[1:4]:
        usual = milliseconds(detect, scenes.ordinary(size))
        for name, frame in scenes.hard(size).items():
            ratios.setdefault(name, []).append(milliseconds(detect, [frame], 15) / usual)
    for name, values in ratios.items():
        row(name, values, 1)


def memory():
    import ctypes

    class Heap(ctypes.Structure):
        _fields_ = [(f"field{index}", ctypes.c_size_t) for index in range(10)]

    heap = ctypes.CDLL(None).mallinfo2
    heap.restype = Heap

    def workspace(frame):
        before, detector = heap(), lpd.Detector()
        detector.detect(frame)
        after = heap()
        return (after.field4 + after.field7 - before.field4 - before.field7) / 1e6  # mapped, and in use on the heap

    heading("MB")
    row("model and workspace", [workspace(scenes.ordinary(size)[0]) for size in SIZES])


if __name__ == "__main__":
    print(f"Frames: {scenes.SOURCE}. Instruction set: {lpd.Detector().isa}.")
    for section in stages, models, formats, instruction_sets, hard_scenes, memory, interfaces:
        if section.__name__ in sys.argv or len(sys.argv) == 1:
            section()
