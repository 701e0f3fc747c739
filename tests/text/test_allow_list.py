"""A list of known plates means the same however it was typed or saved."""

import pytest

import lpd
from lpd.detect.allow_list import AllowList, read_list

EXPECTED = {"AB123CD": "Zoë Müller", "B0551": "Bob"}


@pytest.fixture
def listed(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "known.csv").write_bytes(text.encode(encoding))
        return tmp_path / "known.csv"

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "AB123CD,Zoë Müller\nB0551,Bob",
        "ab 123 cd, Zoë Müller\r\n\r\nbo-55-i , Bob\r\n",
        "Plate;Name\rAB-123-CD;Zoë Müller\r;\rBO 55I;Bob\r",
        "Name\tNumber plate\nZoë Müller\tAB·123·CD\nBob\tB0551\n",
        "Zoë Müller,AB123CD\nBob,B0551\n",
        'sep=,\nNo,"Owner","Phone","license_plate"\n1,"Zoë Müller",5550100,"AB 123 CD"\n2,Bob,5550101,B0551\n3,Al,,\n',
        "Residents 2027,\n,\nKennzeichen,Name\nAB123CD,Zoë Müller\nB0551,Bob\n",
        "# staff, by plate\nAB123CD | Zoë Müller\nB0551 | Bob\nB0551 | Bob again\n",
    ],
)
def test_every_form_gives_the_same_list(listed, text, encoding):
    assert read_list(listed(text, encoding)) == EXPECTED


def test_plates_without_names_or_digits_are_kept(listed):
    assert read_list(listed("Plate\nIAMHIM\nab-123\n")) == {"1AMH1M": "IAMHIM", "AB123": "ab-123"}
    assert read_list(listed("IAMHIM,Bob\nAB123,\n")) == {"1AMH1M": "Bob", "AB123": "AB123"}
    assert read_list(listed("Flat 12,445566\nBob,IAMHIM\n")) == {"445566": "Flat 12", "1AMH1M": "Bob"}
    assert read_list(listed('AB123;Smith, Jo\nCD456;"A; B"\n')) == {"AB123": "Smith, Jo", "CD456": "A; B"}


def test_only_o_and_i_are_fuzzy(listed):
    allowed = AllowList(listed("BO 55 I8,Bob"))
    assert {allowed.name_of(text) for text in ("B05518", "BO55I8")} == {"Bob"}
    assert {allowed.name_of(text) for text in ("805518", "B0S518", "B0551", "B055180", "BD5518", "BOB")} == {None}


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        ("AB123,Zoë", "cp1252", "CSV UTF-8"),
        ("PK\3\4\0\0", "ascii", "CSV UTF-8"),
        ("AB123,Al\nCD456 Bob\n", "ascii", r"known.csv:2: 'CD456 Bob' is not a plate"),
        ("AB123,Al\nCD456;Bo\nEF789,Cy\n", "ascii", "known.csv:2"),
        ('AB123,"Al\nCD456,Bob\n', "ascii", "not a table"),
        ("AB123,Al\n١٢٣٤,Bob\n", "utf-8", "Latin"),
    ],
)
def test_what_cannot_be_understood_is_named(listed, text, encoding, cause):
    with pytest.raises(lpd.OptionError, match=cause):
        AllowList(listed(text, encoding))


def test_changes_are_taken_up_and_damage_keeps_the_last_good_list(listed, capsys):
    allowed = AllowList(listed("AB123,Al"))

    def names():
        allowed.refresh()
        return allowed.name_of("AB123"), allowed.name_of("CD456")

    listed("CD456,Bob")
    assert names() == (None, "Bob")
    listed('AB123,"Al')
    assert names() == names() == (None, "Bob")
    allowed.path.unlink()
    assert names() == (None, "Bob")
    assert capsys.readouterr().err.count("last good list") == 2
    listed("")
    assert names() == (None, None)
