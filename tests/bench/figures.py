"""Measures the shipped models, and fails if a figure is worse than in models/figures.json.

LPD_DATA=... python tests/bench/figures.py [--write]
"""

import json
import string
import sys
from itertools import chain
from pathlib import Path

import numpy as np
from scenes import DATA

import lpd
from lpd._io.pictures import read_picture
from lpd.evaluate import Tally, evaluate, iou
from lpd.labels import read_folder
from lpd.listing import Entry, Listing
from lpd.reading import text_key

FILE = Path(__file__).parents[2] / "models/figures.json"
LISTED, DRAWS = 1000, 4
LOWER_IS_BETTER = "false for 100 pictures", "read wrong", "strangers", "one character off", "one character more"


def changed(text, places, rng):
    kinds = [string.digits if letter.isdigit() else string.ascii_uppercase for letter in text]
    others = [rng.choice(sorted(set(kind) - {"O", "I", letter})) for kind, letter in zip(kinds, text)]
    return "".join(other if place in places else letter for place, (letter, other) in enumerate(zip(text, others)))


def padded(plates, texts, rng):
    """A list of these plates, filled up with others of the districts and patterns of `texts`."""
    plates = set(plates)
    while len(plates) < LISTED:
        text = rng.choice(texts)
        plates |= {changed(text, range(1, len(text)), rng)} - set(texts)
    return Listing(Entry(plate, (plate,)) for plate in sorted(plates))


def admission(texts, names_for):
    """`names_for(listing)` gives the set of names that each vehicle is known by."""
    rng = np.random.default_rng(0)

    def let_in(plates):
        listing = padded((plate for plate in plates if plate not in texts and len(plate) > 2), texts, rng)
        return np.mean(list(map(bool, names_for(listing))))

    neighbours = [[changed(text, [rng.integers(len(text))], rng) for text in texts] for _ in range(DRAWS)]
    return {
        "residents": np.mean([names == {text} for names, text in zip(names_for(padded(texts, texts, rng)), texts)]),
        "strangers": let_in([]),
        "one character off": np.mean(list(map(let_in, neighbours))),
        "one character more": np.mean([let_in([text[1:] for text in texts]), let_in([text[:-1] for text in texts])]),
    }


def of_pictures(pictures):
    cases = [(read_picture(p.path), label) for p in pictures for label in p.labels if label.text and not label.ignored]

    def names_for(listing):
        detector = lpd.Detector(allow=listing)
        found = [(detector.detect(pixels), label.box) for pixels, label in cases]
        return [
            {plate.known for plate in plates if plate.known and iou(plate.box, box) > 0.25} for plates, box in found
        ]

    return admission([text_key(label.text) for _, label in cases], names_for)


def of_tally(tally):
    shares = {"R@0.5": tally.recall(), "false for 100 pictures": tally.false_per_image}
    return shares | {"read right": tally.read_right, "read wrong": tally.read_wrong}


def measured():
    detector, figures = lpd.Detector(read=True), {}
    for part in "val", "test":
        sets = {f"{part}/{folder.name}": read_folder(folder) for folder in sorted(DATA.glob(f"{part}/*/"))}
        tallies = {name: evaluate(detector, pictures) for name, pictures in sets.items()}
        figures[part] = of_tally(sum(tallies.values(), Tally())) | of_pictures(chain(*sets.values()))
        figures |= {name: of_tally(tally) for name, tally in tallies.items()}
    return {
        name: {key: round(100 * float(share), 2) for key, share in row.items() if not np.isnan(share)}
        for name, row in figures.items()
    }


def main():
    if not DATA:
        sys.exit(__doc__)
    figures = measured()
    if sys.argv[1:] == ["--write"]:
        rows = [f" {json.dumps(name)}: {json.dumps(row)}" for name, row in figures.items()]
        FILE.write_text("{\n" + ",\n".join(rows) + "\n}\n")
    worse = [
        f"{name}: {key} is {figures[name][key]}, and was {kept}"
        for name, row in json.loads(FILE.read_text()).items()
        for key, kept in row.items()
        if (figures[name][key] - kept) * (1 if key in LOWER_IS_BETTER else -1) > 0
    ]
    print(*worse or [f"no figure is worse than in {FILE.name}"], sep="\n")
    return bool(worse)


if __name__ == "__main__":
    sys.exit(main())
