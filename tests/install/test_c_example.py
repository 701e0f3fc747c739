import subprocess
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).parents[2]


def test_the_c_library_agrees_with_python(detector, scene, tmp_path):
    subprocess.run(["make", "-s", "lib", f"BUILD={tmp_path}", "CFLAGS=-O0 -Werror"], cwd=ROOT, check=True)
    Image.fromarray(scene[..., 1]).save(tmp_path / "car.pgm")
    command = [tmp_path / "example", ROOT / "models/cascade.lpd", tmp_path / "car.pgm"]
    printed = np.array(subprocess.check_output(command, text=True).split(), float)
    (plate,) = detector.detect(scene[..., 1])
    np.testing.assert_allclose(printed, [*plate.box, plate.score], atol=0.051)

    (tmp_path / "car.pgm").write_bytes((tmp_path / "car.pgm").read_bytes()[:-1])
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1 and "cut off" in result.stderr
