"""Motion and templates, each alone."""

import numpy as np
import pytest

from lpd._native import ffi, lib
from lpd.frames import image_view


def test_a_template_is_found_where_it_moved_to_and_not_on_another_plate(lane):
    def find(frame):
        pose = ffi.new("lpd_pose *", ((480, 250), (120, 0), (0, 26)))
        return lib.lpd_template_find(look, 1, image_view(frame)[0], pose), pose.centre.x, pose.centre.y

    car, look = lane.show(0, size=56), ffi.new("lpd_template *")
    lib.lpd_template_take(look, image_view(car)[0], ffi.new("lpd_pose *", ((480, 250), (120, 0), (0, 26))))
    assert find(car)[0] == pytest.approx(1, abs=0.02)
    ncc, *centre = find(np.roll(car // 2, (-3, 10), (0, 1)))
    assert ncc > 0.7 and centre == pytest.approx((490, 247), abs=1)
    assert find(lane.show(1, size=56))[0] < 0.6


@pytest.mark.parametrize("width", [114, 126])
def test_a_plate_is_recognised_though_its_corners_are_a_little_off(lane, width):
    def plate(width):
        return ffi.new("lpd_plate *", lib.lpd_plate_from_box((480 - width / 2, 237, width, 26), 1))

    image, _owner = image_view(lane.show(0, size=56))
    now, track = ffi.new("lpd_moment *", {"image": image}), ffi.new("lpd_track *")
    track.box = box = plate(120)
    lib.lpd_track_update(track, now)
    exact = lib.lpd_track_recognise(track, now, box)
    assert lib.lpd_track_recognise(track, now, plate(width)) > exact - 0.08 > 0


@pytest.mark.parametrize("format", ["gray", "yuyv", "bgr", "rgba"])
def test_motion_ignores_noise_and_frames_what_moved(lane, format):
    rng, motion, options = np.random.default_rng(0), ffi.new("lpd_motion *"), ffi.new("lpd_options *")
    depth = {"gray": 1, "yuyv": 2, "bgr": 3, "rgba": 4}[format]

    def noisy(frame):
        return image_view(
            (np.dstack([frame] * depth) + rng.normal(0, 6, (*frame.shape, depth))).clip(0, 255).astype(np.uint8), format
        )

    road = lane.road[:320, :320].clip(60, 200)
    image, _owner = noisy(road)
    assert not lib.lpd_motion_start(motion, options, image, ffi.new("lpd_scope *", ((0, 0, 320, 320), 32)))
    views = (noisy(road) for _ in range(40))
    assert [lib.lpd_motion_update(motion, image) for image, _owner in views][-5:] == [0] * 5
    road[224:288, 96:160] = road[:32, 288:] = 0
    (image, _owner), row = noisy(road), ffi.new("int32_t *")
    assert lib.lpd_motion_update(motion, image) == 5
    regions = [lib.lpd_motion_region(motion, row) for _ in range(3)]
    assert [(r.x, r.y, r.width, r.height) for r in regions] == [(288, 0, 32, 32), (96, 224, 64, 64), (0, 0, 0, 0)]
    lib.lpd_release(ffi.addressof(motion, "cells"))
