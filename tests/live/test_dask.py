"""The manual's recipe for archives, on a cluster of two worker processes."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import lpd

ROOT = Path(__file__).parents[2]


def test_the_recipe_gives_every_picture_s_plates_in_order(python, scene, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    recipe = (ROOT / "examples/archive_dask.py").read_text()
    (tmp_path / "recipe.py").write_text(recipe.replace("partition_size=500", "partition_size=2"))
    (tmp_path / "archive").mkdir()
    paths = [tmp_path / f"archive/{number}.jpg" for number in range(8)]
    for number, path in enumerate(paths):
        Image.fromarray(np.roll(scene, 5 * number, 1)).save(path)
    paths[0].write_text("not a picture")

    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path / "scratch"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster:
        result = python("recipe.py", env={"DASK_SCHEDULER_ADDRESS": cluster.scheduler_address})
        assert result.returncode == 0 and cluster.scheduler.n_tasks >= 4, result.stderr
    bad, *lines = (
        json.loads(line) for part in sorted(tmp_path.glob("plates/*")) for line in part.read_text().splitlines()
    )
    assert "not a picture" in bad["error"]
    assert [(line["source"], [plate["box"] for plate in line["plates"]]) for line in lines] == [
        (str(path), [list(lpd.detect(path)[0].box)]) for path in paths[1:]
    ]
