import numpy as np
import pytest
from PIL import Image

import lpd
from lpd._io.drawing import draw_plates, straighten

NOISE = np.random.default_rng(0).integers(0, 256, (100, 200), np.uint8)
CORNERS = ((30, 40), (110, 40), (110, 60), (30, 60))


def test_an_upright_crop_is_the_source_pixels():
    np.testing.assert_array_equal(straighten(Image.fromarray(NOISE), CORNERS), NOISE[40:60, 30:110])


def test_a_turned_crop_comes_out_level():
    turned = [(y, 200 - x) for x, y in CORNERS]
    np.testing.assert_array_equal(straighten(Image.fromarray(np.rot90(NOISE)), turned), NOISE[40:60, 30:110])


@pytest.mark.parametrize("name", ["lane", "", " ", "入口 é\n" * 40])
def test_plates_and_zones_have_their_colours(name):
    zones = [lpd.Zone(name, [(0.7, 0.5), (0.9, 0.5), (0.9, 0.7)]), lpd.Zone(name, [(0, 0.9), (1, 0.9), (1, 1)], True)]
    image = draw_plates(np.zeros_like(NOISE), [lpd.Plate((30, 40, 80, 20), CORNERS, 0, 0.9)], zones)
    colours = [image.getpixel(point) for point in [(90, 40), (160, 50), (100, 90), (70, 55)]]
    assert colours == [(0, 224, 96), (64, 176, 255), (255, 64, 64), (0, 0, 0)]
