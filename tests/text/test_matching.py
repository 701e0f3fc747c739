"""Which entry of a list the looks show, and whether it is in force."""

import datetime
import pickle

import numpy as np
import pytest
from text.looks import array, seen
from text.signs import car, one_row

import lpd
from lpd._native import ffi, lib
from lpd.listing import Entry, Listing

PLATE = "AB723CE"
DOUBTFUL = {"8": 0.9, "B": 0.1}


def matched(listing, looks, caution=0):
    listing = listing if isinstance(listing, Listing) else Listing([Entry("", tuple(listing))])
    text = ffi.new("lpd_text *")
    guess = ffi.new("lpd_text_guess *", lib.lpd_evidence_guess(*array(looks)))
    lib.lpd_match(listing._list, *array(looks), guess, caution, text)
    return ffi.string(text.characters).decode() or None, text.standing


def plate_for(plates, *looks, caution=0):
    return matched(plates, looks, caution)[0]


def test_an_entry_needs_only_fit_and_gives_its_own_spelling():
    assert plate_for([PLATE, "XK447TZ"], seen("A", DOUBTFUL, "723CE")) == PLATE
    assert plate_for(["BO55I8"], seen("B05518")) == "BO55I8"


@pytest.mark.parametrize("other", ["A8723CE", "AB723C", "B723CE", "AB723CEE", "AB23CE", "XK447TZ", "AB723C?"])
def test_a_clear_plate_is_not_taken_for_its_neighbour(other):
    assert plate_for([PLATE], seen(other)) is None


def test_two_entries_that_fit_alike_give_neither():
    both = [PLATE, "A8723CE"]
    assert plate_for(both, seen("A", {"8": 0.7, "B": 0.3}, "723CE")) is None
    assert plate_for(both, seen("A", {"8": 0.01, "B": 0.99}, "723CE")) == PLATE
    assert plate_for([PLATE, PLATE], seen(PLATE)) == PLATE


def test_a_crowded_list_asks_for_more():
    crowd, look = [str(number) for number in range(20000, 24000)], seen("1", {"2": 0.2, "7": 0.8}, "345")
    assert plate_for(["12345"], look) == "12345"
    assert plate_for(["12345", *crowd], look) is None
    assert plate_for(["12345", *crowd], seen("12345")) == "12345"


def test_a_character_that_the_entry_lacks_counts_for_more_than_another_in_its_place():
    assert plate_for(["AB723C"], seen("AB723", {"C": 0.02, "G": 0.98})) == "AB723C"
    assert plate_for(["AB723C"], seen("AB723C", {"_": 0.02, "E": 0.98})) is None


def test_one_hidden_character_is_forgiven_and_two_are_not():
    assert plate_for([PLATE], seen("AB7#3CE")) == PLATE
    assert plate_for([PLATE], seen("AB7##CE")) is None
    assert plate_for(["AB73CE"], seen("AB7#3CE")) is None
    assert plate_for([PLATE, "AB753CE"], seen("AB7#3CE")) is None


@pytest.mark.parametrize("obstacle", "?#")
def test_a_fragment_does_not_match_even_if_an_obstacle_is_less_likely_than_not(obstacle):
    assert plate_for(["AB723"], seen("AB723", {"_": 0.99, obstacle: 0.01})) == "AB723"
    assert plate_for(["AB723"], seen("AB723", {"_": 0.6, obstacle: 0.4})) is None


def test_a_doubtful_entry_takes_more_looks():
    def looks_needed(look):
        return next(count for count in range(1, 9) if plate_for([PLATE], *[look] * count, caution=7))

    assert 1 < looks_needed(seen(PLATE)) < looks_needed(seen("A", {"8": 0.97, "B": 0.03}, "723CE"))


@pytest.mark.parametrize("seed", range(4))
def test_the_walk_finds_what_scoring_every_entry_would(seed):
    rng, outcomes = np.random.default_rng(seed), set()
    plates = sorted({"".join(rng.choice(list("ABO1X"), rng.integers(5, 8))) for _ in range(400)})
    listing = Listing([Entry("", tuple(rng.permutation(plates)))])
    for plate in rng.choice(plates, 30):
        odds = [[{"X": wrong, c: 1 - wrong} for c, wrong in zip(plate, rng.random(8) ** 1.5)] for _ in range(3)]
        looks = [seen(*row) for row in odds]
        looked = array(looks)
        *_, (second, _), (first, best) = sorted((lib.lpd_evidence_for(*looked, p.encode()), p) for p in plates)
        found = matched(listing, looks)[0]
        assert found in (None, best)
        assert not found if first - second < np.log(10) else found or first - second < 3 or first < -2
        outcomes.add(bool(found))
    assert outcomes == {True, False}


def standing(moment, *entries):
    listing = Listing(entries)
    if moment:
        lib.lpd_list_set_clock(listing._list, int(f"{moment:%Y%m%d}"), 60 * moment.hour + moment.minute)
    return matched(listing, [seen(PLATE)])[1]


def test_days_and_hours_agree_with_the_calendar():
    rng = np.random.default_rng(0)
    for _ in range(300):
        now = datetime.datetime(1999, 1, 1) + datetime.timedelta(hours=int(rng.integers(10**6)))
        days, (start, length) = frozenset(rng.choice(7, 3).tolist()), rng.integers(1, 24, 2).tolist()
        starts = [now.replace(hour=start) - datetime.timedelta(back) for back in (0, 1)]
        expected = any(s.weekday() in days and s <= now < s + datetime.timedelta(hours=length) for s in starts)
        entry = Entry("", (PLATE,), days=days, hours=(datetime.time(start), datetime.time((start + length) % 24)))
        assert standing(now, entry) == (lib.LPD_IN_FORCE if expected else lib.LPD_OUTSIDE_HOURS)


def test_both_dates_are_included_and_a_block_wins():
    always, day = Entry("", (PLATE,)), datetime.timedelta(1)
    first, last = datetime.datetime(2027, 2, 28), datetime.datetime(2027, 3, 1, 23, 59)
    visit = always._replace(first_date=first, last_date=last)
    assert [standing(now, visit) for now in (first, last)] == [lib.LPD_IN_FORCE] * 2
    assert [standing(now, visit) for now in (first - day, last + day)] == [lib.LPD_OUTSIDE_DATES] * 2
    assert standing(last + day, visit, always) == lib.LPD_IN_FORCE
    assert standing(first, always, visit._replace(blocked=True), always) == lib.LPD_BLOCKED


def test_a_night_belongs_to_the_date_that_it_starts_on():
    day = datetime.datetime(2027, 2, 28)
    night = Entry("", (PLATE,), day, day, hours=(datetime.time(22), datetime.time(6)))
    moments = [day + datetime.timedelta(hours=hours) for hours in (3, 23, 27, 47, 51)]
    assert [standing(now, night) == lib.LPD_IN_FORCE for now in moments] == [False, True, True, False, False]


def test_without_a_clock_only_an_entry_without_limits_is_in_force():
    always = Entry("", (PLATE,))
    limits = {
        "last_date": datetime.date.max,
        "days": frozenset(range(7)),
        "hours": (datetime.time(0), datetime.time(9)),
    }
    assert standing(None, always) == lib.LPD_IN_FORCE
    assert lib.LPD_IN_FORCE not in [standing(None, always._replace(**{key: value})) for key, value in limits.items()]


@pytest.mark.parametrize(
    "entry", [{"text": b"ab123"}, {"text": b"A" * 16}, {"last_date": 20271301}, {"from_minute": 1440}, {"days": 128}]
)
def test_the_core_refuses_an_impossible_entry_but_not_an_empty_slot(entry):
    created = ffi.new("lpd_list **")
    assert lib.lpd_list_new(ffi.new("lpd_entry[]", [{}, entry]), 2, created) == lib.LPD_ERROR_ENTRY
    assert lib.lpd_list_new(ffi.new("lpd_entry[]", 2), 2, created) == lib.LPD_OK
    lib.lpd_list_free(created[0])


@pytest.mark.parametrize("entry", [Entry("", PLATE), Entry("", ("AB",)), Entry("", ("٣٤٥",)), Entry("", (), days={7})])
def test_python_names_what_is_wrong_with_an_entry(entry):
    with pytest.raises(lpd.OptionError):
        Listing([entry])


def test_a_detector_names_only_a_plate_that_is_in_force():
    picture, ann = car(one_row("AB 723 CE"))[0], Entry("Ann", ("xk-447", "ab 723 ce"))

    def outcome(*entries):
        (plate,) = pickle.loads(pickle.dumps(lpd.Detector(allow=Listing(entries)))).detect(picture)
        return plate.text, plate.known, plate.standing

    assert outcome(ann) == (PLATE, "Ann", "in force")
    assert outcome(ann._replace(last_date=datetime.date(2020, 1, 1))) == (PLATE, None, "outside dates")
    assert outcome(ann._replace(blocked=True)) == (PLATE, None, "blocked")
    assert outcome() == (PLATE, None, None)


def test_a_weak_box_is_a_plate_if_it_matches_and_only_then():
    picture = car(one_row("AB 723 CE"))[0]
    assert not lpd.Detector(threshold=1).detect(picture)
    assert not lpd.Detector(threshold=1, allow=Listing([Entry("Bo", ("XK447TZ",))])).detect(picture)
    assert [p.known for p in lpd.Detector(threshold=1, allow=Listing([Entry("Al", (PLATE,))])).detect(picture)] == [
        "Al"
    ]


def test_a_list_changes_no_check_of_the_threshold():
    with pytest.raises(lpd.OptionError, match="threshold"):
        lpd.Detector(threshold=2, allow=Listing([]))


def test_read_loads_its_model_once_and_keeps_no_list(monkeypatch):
    picture, corners = car(one_row(PLATE))
    lpd.read(picture, corners)
    monkeypatch.setattr("lpd.reading.load_model", None)
    lists = Listing([Entry("Al", (PLATE,))]), None, Listing([Entry("Bo", (PLATE,))])
    assert [lpd.read(picture, corners, allow=allow).known for allow in lists] == ["Al", None, "Bo"]
