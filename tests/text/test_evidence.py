"""The odds of a text, in one look and in several."""

from collections import Counter
from itertools import groupby, product

import numpy as np
import pytest
from text.looks import array, look_of, seen

from lpd._native import ffi, lib


def probability(look, text):
    return lib.lpd_ctc_probability(ffi.addressof(look, "ctc"), text.encode())


def guess(looks):
    return ffi.string(lib.lpd_evidence_guess(*array(looks)).characters).decode()


@pytest.mark.parametrize("seed", range(5))
def test_a_texts_probability_is_the_sum_over_all_paths(seed):
    rng = np.random.default_rng(seed)
    columns = [dict(zip("_AB7", rng.dirichlet([0.6] * 4))) if rng.random() < 0.8 else {"_": 1} for _ in range(6)]
    expected = Counter()
    for path in product(*columns):
        text = "".join(name for row in (path[:3], path[3:]) for name, _ in groupby(row) if name != "_")
        expected[text] += np.prod([column[name] for column, name in zip(columns, path)])
    look = look_of(columns[:3], columns[3:])
    assert {text: probability(look, text) for text in expected} == pytest.approx(expected, abs=2e-4)
    assert probability(look, "AB7C") == 0


def test_o_and_i_are_0_and_1_and_the_likelier_is_spelt():
    look = seen("A", {"O": 0.35, "0": 0.25, "D": 0.4}, {"1": 0.7, "I": 0.3})
    assert probability(look, "A01") == probability(look, "AOI") == pytest.approx(0.6, abs=1e-3)
    assert guess([look]) == "AO1"


def test_a_hidden_character_may_be_any_but_must_be_one():
    look = seen("AB#23")
    assert probability(look, "AB123") == probability(look, "ABX23") == pytest.approx(1 / 30, abs=1e-3)
    assert probability(look, "AB23") == probability(look, "AB1123") == probability(seen("AB?23"), "AB123") == 0


def test_evidence_is_the_weighted_mean_of_logarithms():
    looks = [seen("AB", {"C": 0.9, "G": 0.1}, doubt=-2), seen("AB", {"C": 0.2, "G": 0.8}, doubt=1)]
    expected = np.average(np.log([0.9, 0.2]), weights=1 / (1 + np.exp([-2, 1])))
    assert lib.lpd_evidence_for(*array(looks), b"ABC") == pytest.approx(expected, abs=1e-3)


def test_doubted_looks_do_not_outweigh_a_trusted_one():
    assert guess([seen("AB128", doubt=3)] * 5 + [seen("AB123", doubt=-3)]) == "AB123"
    assert guess([seen("AB128", doubt=-3)] * 5 + [seen("AB123", doubt=-3)]) == "AB128"


def test_one_look_that_sees_an_obstacle_speaks_against_the_rest():
    assert lib.lpd_evidence_guess(*array([seen("AB12")] * 4)).spelling > 5
    assert lib.lpd_evidence_guess(*array([seen("AB12")] * 4 + [seen("AB12?")])).spelling < -2


@pytest.mark.parametrize(("doubt", "expected"), [(-1, "AB123"), (4, "AB1")])
def test_old_looks_give_way_to_good_new_ones_but_not_to_poor_ones(doubt, expected):
    evidence = ffi.new("lpd_evidence *")
    for look in [seen("AB1")] * 50 + [seen("AB123", doubt=doubt)] * 16:
        lib.lpd_evidence_add(evidence, look, 0.15)
    result = lib.lpd_evidence_guess(evidence.looks, evidence.count)
    assert (ffi.string(result.characters).decode(), result.spelling > 5) == (expected, True)


def test_an_empty_text_is_nobodys():
    assert lib.lpd_text_same(b"BO55I", b"B0551")
    assert not any(lib.lpd_text_same(*pair) for pair in [(b"", b""), (b"AB1", b"AB12"), (b"AB1", b"")])
