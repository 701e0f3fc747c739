"""What the cascade's stages add: recall on val/ with each switched off, at two fixed rates of false boxes.

LPD_DATA=... python tests/bench/cascade_stages.py
"""

from dataclasses import replace

import numpy as np
from recall import recall_at
from scenes import DATA

import lpd
from lpd._native import lib
from lpd.evaluate import evaluate_each
from lpd.labels import read_folder
from lpd.model import read_model
from lpd.train.cascade.model import Cascade

model = Cascade.read(read_model("cascade"))
one_tier, upright = model.ferns.copy(), model.ferns.copy()
one_tier["floors"] = one_tier["floors"][:, :1]
upright["ferns"]["votes"] = upright["ferns"]["votes"][..., :1, :]
VARIANTS = {
    "as shipped": model,
    "the finest level's floors on all": replace(model, ferns=one_tier),
    "the wide view alone": replace(model, ferns=upright),
    "no other framings": replace(model, framings=()),
    "no bar for a second plate": replace(model, second_share=0, coarser_share=0),
    "no share for the scout": replace(model, scout_share=0),
    "no doubt of small boxes": replace(model, size_doubt=0),
}

pictures = [picture for folder in sorted(DATA.glob("val/*")) for picture in read_folder(folder)]
tallies = evaluate_each([lpd.Detector(each.file(), threshold=0.3) for each in VARIANTS.values()], pictures)
print(f"{'R@0.5 at so many false/image':36}{0.05:7}{0.1:7}     ms")
for name, tally in zip(VARIANTS, tallies):
    recalls = recall_at(tally, 0.05), recall_at(tally, 0.1)
    print(f"{name:36}" + "".join(f"{100 * recall:7.1f}" for recall in recalls) + f"{tally.milliseconds:7.2f}")

planes = model.ferns["ferns"]["tests"][..., :2].ravel() // lib.LPD_WINDOW_COLUMNS % lib.LPD_PLANES
shares = np.bincount(planes[planes < lib.LPD_PLANES - 1] % lib.LPD_CHANNELS)
names = "luma", "across", "acc map", "down", "rising", "falling"
print("The cells that the ferns read:", *(f"{name} {share:.0%}" for name, share in zip(names, shares / shares.sum())))
