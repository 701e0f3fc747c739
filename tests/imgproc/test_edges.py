"""The stages that the pipelines share, against NumPy: gradient, Otsu, acc maps and the merging of boxes."""

import numpy as np
import pytest

from lpd._native import ffi, lib
from lpd.evaluate import iou
from lpd.plates import copy_plates

ISAS = [ffi.string(name).decode() for name in map(lib.lpd_isa_name, range(8)) if name]
FIGURE_2 = np.array([[0, 1, 1, 1], [1, 1, 1, 0], [1, 1, 0, 1], [1, 1, 1, 1]])


@pytest.fixture(params=ISAS)
def kernels(request):
    return lib.lpd_kernels_named(request.param.encode())


class Plane:
    """A copy of an array, padded as the core's planes are. The padding is noise, which must not matter."""

    def __init__(self, values):
        height, width = values.shape
        self.memory = noise(height + 4, -(-width // 64) * 64, seed=99)
        self.memory[:height, :width] = values
        self.values = self.memory[:height, :width]
        self.c = ffi.new(
            "lpd_plane *", (ffi.from_buffer("uint8_t[]", self.memory), width, height, self.memory.shape[1])
        )


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def values_of(plane):
    rows = np.frombuffer(ffi.buffer(plane.data, plane.stride * plane.height), np.uint8)
    return rows.reshape(plane.height, -1)[:, : plane.width].astype(int)


def gradient(luma):
    return np.pad(abs(luma[:, 2:].astype(int) - luma[:, :-2]), [(0, 0), (1, 1)])


def acc(binary, neighbours=False):
    runs = np.zeros((len(binary) + 1, binary.shape[1] + 2), int)
    for y, row in enumerate(binary):
        above = np.max([runs[y, :-2], runs[y, 1:-1], runs[y, 2:]], 0) if neighbours else runs[y, 1:-1]
        runs[y + 1, 1:-1] = row * (above + 1)
    return runs[1:, 1:-1].clip(max=255)


def core_acc(kernels, values, threshold, reverse):
    given, out = Plane(values), Plane(values)
    lib.lpd_acc_map(kernels, given.c, threshold, reverse, out.c)
    return out.values


def test_figure_2_of_woods(kernels):
    assert core_acc(kernels, FIGURE_2, 0, False).tolist() == [[0, 1, 1, 1], [1, 2, 2, 0], [2, 3, 0, 1], [3, 4, 1, 2]]
    assert core_acc(kernels, FIGURE_2, 0, True).tolist() == [[0, 4, 2, 1], [3, 3, 1, 0], [2, 2, 0, 2], [1, 1, 1, 1]]


@pytest.mark.parametrize(("shape", "threshold"), [((9, 8), 100), ((40, 77), 60), ((300, 64), 0)])
def test_acc_maps(kernels, shape, threshold):
    values = noise(*shape)
    assert np.array_equal(core_acc(kernels, values, threshold, False), acc(values > threshold))
    assert np.array_equal(core_acc(kernels, values, threshold, True), acc(values[::-1] > threshold)[::-1])


@pytest.mark.parametrize("width", [8, 17, 33, 34, 35, 64, 131])
def test_gradient(kernels, width):
    luma, out = Plane(noise(7, width)), Plane(noise(7, width, seed=1))
    lib.lpd_gradient(kernels, luma.c, out.c)
    assert np.array_equal(out.values, gradient(luma.values))


def spread_within_classes(values, level):
    return sum(part.var() * len(part) for part in (values[values <= level], values[values > level]) if len(part))


@pytest.mark.parametrize("seed", range(6))
def test_otsu_leaves_the_least_spread_within_its_classes(seed):
    rng = np.random.default_rng(seed)
    values = np.append(rng.exponential(8, 2000), rng.normal(rng.uniform(40, 220), 25, 300)).clip(0, 255).astype(int)
    level = lib.lpd_otsu(np.bincount(values, minlength=256).tolist())
    assert level == np.argmin([spread_within_classes(values, other) for other in range(256)])


def test_otsu_finds_no_edge_in_a_flat_or_empty_histogram():
    assert lib.lpd_otsu([0] * 256) == 0
    assert lib.lpd_otsu([0] * 9 + [500] + [0] * 246) == 9


def test_the_edge_threshold_is_otsus_on_the_gradient():
    luma = Plane(noise(30, 50))
    histogram = np.bincount(gradient(luma.values)[:, 1:-1].ravel(), minlength=256)
    assert lib.lpd_edge_threshold(luma.c, 30 * 50) == lib.lpd_otsu(histogram.tolist())


@pytest.mark.parametrize(("black", "white", "brightest"), [(100, 151, 255), (0, 255, 255), (90, 100, 80), (7, 7, 0)])
def test_histogram_normalisation(kernels, black, white, brightest):
    before = np.linspace(black, white, 20 * 45).round().reshape(20, 45)
    luma = Plane(before)
    lib.lpd_stretch(kernels, luma.c)
    assert np.array_equal(luma.values, (before - black) * brightest / max(white - black, 1))


@pytest.mark.parametrize("bridge", [False, True])
@pytest.mark.parametrize("neighbours", [False, True])
@pytest.mark.parametrize("width", [41, 64])
def test_runs_bridge_gaps_and_follow_neighbours(kernels, bridge, neighbours, width):
    luma, edges = Plane(noise(50, width)), ffi.new("lpd_edges *")
    assert lib.lpd_edges_start(edges, kernels, luma.c, bridge) == lib.LPD_OK
    lib.lpd_edges_count(edges, kernels, 90, neighbours)
    strength = np.pad(gradient(luma.values), [(1, 1), (0, 0)])
    binary = strength[1:-1] > 90
    binary |= bridge & (strength[:-2] > 90) & (strength[2:] > 90) & (strength[1:-1] > 45)
    assert np.array_equal(values_of(edges.down), acc(binary, neighbours))
    assert np.array_equal(values_of(edges.up), acc(binary[::-1], neighbours)[::-1])
    lib.lpd_release(ffi.addressof(edges, "memory"))


def merged(boxes, scores, how):
    items = ffi.new("lpd_plate[]", [lib.lpd_plate_from_box(box, score) for box, score in zip(boxes, scores)])
    plates = ffi.new("lpd_plates *", (items, len(items), len(items)))
    lib.lpd_plates_merge(plates, 0.5, how)
    return [(list(plate.box), plate.score) for plate in copy_plates(items, plates.count)]


def share_of_smaller(a, b):
    sides = np.minimum(np.add(a[:2], a[2:]), np.add(b[:2], b[2:])) - np.maximum(a[:2], b[:2])
    return sides.clip(0).prod() / min(a[2] * a[3], b[2] * b[3])


def random_boxes(seed):
    rng = np.random.default_rng(seed)
    return rng.integers((0, 0, 10, 5), (200, 100, 60, 30), (40, 4)).tolist(), rng.permutation(40).tolist()


@pytest.mark.parametrize("seed", range(5))
def test_merging_keeps_the_best(seed):
    boxes, scores = random_boxes(seed)
    kept = []
    for score, box in sorted(zip(scores, boxes), reverse=True):
        if all(share_of_smaller(box, better) < 0.5 for better, _ in kept):
            kept.append((box, score))
    assert merged(boxes, scores, lib.LPD_KEEP_BEST) == kept
    assert lib.lpd_box_iou(boxes[0], kept[0][0]) == pytest.approx(iou(boxes[0], kept[0][0]))


@pytest.mark.parametrize("seed", range(5))
def test_enclosing_leaves_separate_boxes_that_hold_all_the_others(seed):
    boxes, scores = random_boxes(seed)
    result = [box for box, _ in merged(boxes, scores, lib.LPD_ENCLOSE)]
    assert len(result) < len(boxes)
    assert all(share_of_smaller(a, b) < 0.5 for i, a in enumerate(result) for b in result[:i])
    assert all(any(iou(box, big) == box[2] * box[3] / (big[2] * big[3]) for big in result) for box in boxes)


def test_a_box_that_grew_takes_in_another():
    boxes = [(0, 0, 20, 10), (28, 0, 10, 10), (5, 0, 30, 10), (0, 50, 20, 10)]
    assert merged(boxes, [4, 3, 2, 1], lib.LPD_ENCLOSE) == [([0, 0, 38, 10], 4), ([0, 50, 20, 10], 1)]
