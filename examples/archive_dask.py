"""Searches the JPEG files under archive/ with Dask, and writes a line of JSON for each into plates/.

It joins the cluster that DASK_SCHEDULER_ADDRESS names, or else starts local workers.
"""

import json
from pathlib import Path

import dask.bag
from dask.distributed import Client

import lpd


def search(path, detector):
    try:
        line = {"plates": [plate._asdict() for plate in detector.detect(path)]}
    except lpd.Error as error:  # one bad file must not end the run
        line = {"error": str(error)}
    return json.dumps({"source": path, **line})


if __name__ == "__main__":
    with Client():
        paths = sorted(map(str, Path("archive").resolve().rglob("*.jpg")))
        detector = dask.delayed(lpd.Detector())  # sent to each worker once, with its model
        lines = dask.bag.from_sequence(paths, partition_size=500).map(search, detector)
        lines.to_textfiles(f"{Path('plates').resolve()}/*.jsonl")
