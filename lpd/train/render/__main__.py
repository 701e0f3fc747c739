"""Save a drawn picture of a car at a gate."""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np
from PIL import Image

from .vehicles import demo_scene


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m lpd.train.render", description=__doc__)
    parser.add_argument("output", type=Path, help="the picture to write, such as car.jpg")
    parser.add_argument("--seed", type=int, default=0, help="which car and plate (default: 0)")
    arguments = parser.parse_args()
    try:
        picture, _ = demo_scene(np.random.default_rng(arguments.seed))
        Image.fromarray(picture).save(arguments.output, quality=92)
    except (OSError, ValueError) as error:
        parser.error(f"cannot draw {arguments.output} with seed {arguments.seed}: {error}")


if __name__ == "__main__":
    main()
