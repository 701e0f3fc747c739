"""Any label file gives boxes with an area on their picture, or an lpd.Error. The first byte picks the format."""

import json
import math
import sys
import tempfile
import warnings
from pathlib import Path

import atheris
from PIL import Image

import lpd

with atheris.instrument_imports(include=["lpd"]):
    from lpd.labels import read_folder

COCO = {
    "info": {"all_plates_labelled": False},
    "images": [{"id": 7, "file_name": "a.png", "width": 200, "height": 100}],
    "annotations": [
        {"image_id": 7, "category_id": 3, "bbox": [50, 25, 100, 25], "iscrowd": 0},
        {"image_id": 7, "category_id": 3, "bbox": [5, 5, 20, 9], "segmentation": [[5, 5, 25, 6, 25, 14, 5, 13]]},
    ],
    "categories": [{"id": 1, "name": "car"}, {"id": 3, "name": "plate"}],
}
VOC = """<?xml version="1.0" encoding="utf-8"?><annotation><filename>a.png</filename>
<size><width>200</width><height>100</height></size><object><name>plate</name><difficult>0</difficult>
<bndbox><xmin>51</xmin><ymin>26</ymin><xmax>150</xmax><ymax>50</ymax></bndbox></object></annotation>"""
SEEDS = {
    "annotations.json": json.dumps(COCO),
    "a.xml": VOC,
    "a.txt": "0 0.5 0.375 0.5 0.25\n0 0.1 0.1 0.3 0.1 0.3 0.2 0.1 0.2\n",
    "classes.txt": "plate\ncar\n",
    "data.yaml": "nc: 2\nnames: ['plate', 'car']\n",
}


def check(data):
    if not data:
        return
    path = FILES[data[0] % len(FILES)]
    path.write_bytes(data[1:])
    try:
        pictures = read_folder(path.parent)
    except lpd.Error:
        return
    for label in (label for picture in pictures for label in picture.labels):
        x, y, width, height = label.box
        assert all(map(math.isfinite, [*label.box, *(v for corner in label.corners or () for v in corner)]))
        assert width > 0 and height > 0 and x < 200 and y < 100 and x + width > 0 and y + height > 0


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    folder = Path(tempfile.mkdtemp(dir=Path(sys.argv[1]).parent))
    FILES = [folder / str(index) / name for index, name in enumerate(SEEDS)]
    for index, path in enumerate(FILES):
        path.parent.mkdir()
        Image.new("L", (200, 100)).save(path.with_name("a.png"))
        if path.stem in ("classes", "data"):
            path.with_name("a.txt").write_text(SEEDS["a.txt"])
        Path(sys.argv[1], path.name).write_bytes(bytes([index]) + SEEDS[path.name].encode())
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
