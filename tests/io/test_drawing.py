import numpy as np
import pytest

import lpd
from lpd._io.drawing import draw_plates

NOISE = np.random.default_rng(0).integers(0, 256, (100, 200), np.uint8)
CORNERS = ((30, 40), (110, 40), (110, 60), (30, 60))


@pytest.mark.parametrize("name", ["lane", "", " ", "入口 é\n" * 40])
def test_plates_and_zones_have_their_colours(name):
    zones = [lpd.Zone(name, [(0.7, 0.5), (0.9, 0.5), (0.9, 0.7)]), lpd.Zone(name, [(0, 0.9), (1, 0.9), (1, 1)], True)]
    image = draw_plates(np.zeros_like(NOISE), [lpd.Plate((30, 40, 80, 20), CORNERS, 0, 0.9)], zones)
    colours = [image.getpixel(point) for point in [(90, 40), (160, 50), (100, 90), (70, 55)]]
    assert colours == [(0, 224, 96), (64, 176, 255), (255, 64, 64), (0, 0, 0)]
