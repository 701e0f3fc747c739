"""Looks at a plate, made of given odds."""

import numpy as np

from lpd._native import ffi, lib

CLASSES = "_0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ?"


def look_of(upper, lower, doubt=-8):
    """Each column has the probabilities of some of CLASSES, and of "#", a hidden character."""
    look = ffi.new("lpd_text_look *")
    for place, odds in enumerate([*upper, {"_": 1}, *lower]):
        logits = np.log([odds.get(name, 1e-30) for name in CLASSES + "#"]).tolist()
        lib.lpd_ctc_set(ffi.addressof(look, "ctc"), place, logits[:-1], logits[-1])
    lib.lpd_ctc_join_rows(ffi.addressof(look, "ctc"), len(upper))
    lib.lpd_text_look_doubt(look, doubt)
    return look


def seen(*parts, doubt=-8):
    """One row. A part is a text that is certain, or the odds of one character."""
    places = [place for part in parts for place in ([{c: 1} for c in part] if isinstance(part, str) else [part])]
    row = [odds for place in places for odds in (place, {"_": 1})]
    return look_of([{"_": 1}] * len(row), row, doubt)


def array(looks):
    return ffi.new("lpd_text_look[]", [look[0] for look in looks]), len(looks)
