import json

import pytest
from PIL import Image

from lpd.labels import read_folder


def test_a_video_and_a_folder_make_one_set_and_a_bad_file_loses_nothing(python, tmp_path, scene):
    pytest.importorskip("av")
    import clips

    clips.write(tmp_path / "gate.mp4", [scene] * 5 + [scene * 0] * 5)
    (tmp_path / "photos").mkdir()
    Image.fromarray(scene[:, ::-1][60:]).save(tmp_path / "photos/car.png")
    (tmp_path / "photos/bad.jpg").write_text("not a picture")
    result = python("-m", "lpd.detect", "gate.mp4", "photos", "--labels", "drafts")
    assert (result.returncode, json.loads(result.stdout)["source"]) == (1, "photos/bad.jpg")
    labelled = {
        picture.path.stem.split("-", 2)[2]: bool(picture.labels) for picture in read_folder(tmp_path / "drafts")
    }
    assert labelled == {"gate-frame0": True, "gate-frame5": False, "car": True}
    again = python("-m", "lpd.detect", "gate.mp4", "--labels", "drafts")
    assert again.returncode == 2 and "holds labels already" in again.stderr


def test_a_zone_would_leave_plates_unlabelled(python):
    result = python("-m", "lpd.detect", "gate.jpg", "--labels", "drafts", "--zone", "0,0,0.5,1")
    assert result.returncode == 2 and "leave out zones" in result.stderr
