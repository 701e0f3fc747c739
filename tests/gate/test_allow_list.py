"""A list means what its keeper means, however it was typed or saved, and in doubt it admits nobody."""

import logging
import pickle
import random
import subprocess
import sys
from datetime import datetime, time, timedelta
from unittest.mock import Mock

import pytest

import lpd
from lpd.gate import allow_list
from lpd.gate.allow_list import AllowList
from lpd.gate.list_file.times import periods

P, Q, R = "AB123CD", "XK447TZ", "LM905RS"
NOW = datetime(2027, 3, 10, 12)  # a Wednesday


@pytest.fixture
def saved(tmp_path, caplog):
    def save(text, encoding="utf-8"):
        (tmp_path / "known.csv").write_bytes(text.encode(encoding))
        return tmp_path / "known.csv"

    caplog.set_level(logging.INFO, "lpd")
    return save


def in_force(entry, now):
    day, hours = now.date(), entry.hours
    if hours and hours[1] < hours[0] and now.time() < hours[1]:
        day -= timedelta(1)
    elif hours and hours[0] != hours[1] and (now.time() < hours[0] or hours[0] < hours[1] <= now.time()):
        return False
    return (entry.first_date or day) <= day <= (entry.last_date or day) and day.weekday() in (entry.days or range(7))


def admitted(allowed, now=NOW):
    """The name for each plate that may come in."""
    entries = (allowed if isinstance(allowed, AllowList) else AllowList(allowed)).current().entries
    blocked = {plate for entry in entries if entry.blocked for plate in entry.plates}
    good = [entry for entry in reversed(entries) if in_force(entry, now)]
    return {plate: entry.name for entry in good for plate in entry.plates if plate not in blocked}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "AB123CD,Zoë Müller\nB0551,Bob",
        "ab 123 cd, Zoë Müller\r\n\r\nb0-55-1 , Bob\r\n",
        "Plate;Name\rAB-123-CD;Zoë Müller\r;\rB0 551;Bob\r",
        "Name\tNumber plate\nZoë Müller\tAB·123·CD\nBob\tB0551\n",
        "Zoë Müller,AB123CD\nBob,B0551\n",
        'sep=,\nNo,"Owner","Phone","license_plate"\n1,"Zoë Müller",5550100,"AB 123 CD"\n2,Bob,5550101,B0551\n3,Al,,\n',
        "Residents 2027,\n,\nKennzeichen,Name\nAB123CD,Zoë Müller\nB0551,Bob\n",
        "# staff, by plate\nAB123CD | Zoë Müller\nB0551 | Bob\nB0551 | Bob again\n",
        "# name, plate\nZoë Müller,AB123CD\nBob,B0551\n",
        "#,Flat,Name,Car\n1,A101,Zoë Müller,AB123CD\n2,B2020,Bob,B0551\n",
        "Residents' plates,2027-01-02\nFirst name,Last name,Reg\nZoë,Müller,AB123CD\nBob,,B0551\nTotal,2\n",
        "Name,Driver licence,Car,Plate type,Plate\nZoë Müller,D1234567,BMW X5,EU123,AB123CD\nBob,D765432,,,B0551\n",
        "Name,Old plate,New plate,Added\nZoë Müller,XK447TZ,AB123CD,2019-01-01\nBob,,B0551,2020-02-02\n",
        "| Plate | Name |\n|---|---|\n| AB123CD | Zoë Müller |\n| B0551 | Bob |\n",
        "ФИО;Госномер;Квартира\nZoë Müller;АВ123СD;12\nBob;В0551;14\n",
        "Numeris;Vardas\nAB123CD;Zoë Müller\nB0551;Bob\n",
        "Plate,Name\nAB123CD,Zoë Müller\n\nName,Plate\nBob,B0551\n",
        "Plate,Name\nResidents,\nAB123CD,Zoë Müller\n\nBuilding B,\nB0551,Bob\n",
        "Plate,Name,Status,Until,Notes\nAB123CD,Zoë Müller,Owner,never,Block B\nB0551,Bob,active,-,new car 03/2024\n",
        f"Plate,Name{',' * 16000}\nAB123CD,Zoë Müller{',' * 16000}\nB0551,Bob{',' * 16000}\n",
    ],
    ids=lambda value: value[:30],
)
def test_every_form_gives_the_same_list(saved, text, encoding):
    assert admitted(saved(text, encoding)) == {P: "Zoë Müller", "B0551": "Bob"}


def test_plates_without_names_or_digits_are_kept(saved):
    assert admitted(saved("Plate\nIAMHIM\nab-123")) == {"IAMHIM": "IAMHIM", "AB123": "ab-123"}
    assert admitted(saved("IAMHIM,Bob\nAB123,\n")) == {"IAMHIM": "Bob", "AB123": "AB123"}
    assert admitted(saved("Flat 12,445566\nBob,IAMHIM\n")) == {"445566": "Flat 12", "IAMHIM": "Bob"}
    assert admitted(saved('AB123;Smith, Jo\nCD456;"A; B"\n')) == {"AB123": "Smith, Jo", "CD456": "A; B"}


@pytest.mark.parametrize(
    ("cell", "plates"),
    [
        *((f"{P}{mark}{Q}", [P, Q]) for mark in ("/", " / ", ", ", ";", "\n", " ", " - ", " & ", " and ", " + ")),
        ("AB 123 CD / xk-447-tz", [P, Q]),
        ("AB123, CD456", ["AB123", "CD456"]),
        (f"{P} (blue van)", [P]),
        (f"{P} # blue van", [P]),
        *(
            (typed, [P])
            for typed in ("AB/123/CD", "AB\n123 CD", "'AB123CD", "AB\u00a0123\u2011CD", "ＡＢ１２３ＣＤ", "ΑΒ123CD")
        ),
        ("AB123 CD456", []),  # as likely to be two
        ("MH12 AB1234", ["MH12AB1234"]),
        ("29-B1\n123.45", ["29B112345"]),
        ("MÜ-Ö 12", ["MUO12"]),
        ("ŠI 12-ĐŽ", ["SI12DZ"]),
        ("ØŁ 123", ["OL123"]),
        ("ві 1234 ух", ["BI1234YX"]),
        ("京A·12345", ["A12345"]),
        *(
            (typed, [])
            for typed in ("ЖД123", "١٢٣٤", "AB12*", "AB?23", "1.23E+05", "12345.0", "2027-01-02", "~~AB123~~")
        ),
        *(
            (typed, [])
            for typed in ("n/a", "TBC", "New tenant", "VISITOR", "AB123 Alice", "AB123, Bob", "AB12 CDE XY34 ZZZ")
        ),
    ],
)
def test_a_cell_gives_its_plates_and_no_fragment(saved, cell, plates):
    assert list(admitted(saved(f'Name,Plate\nAl,"{cell}"\n'))) == plates


@pytest.mark.parametrize(
    "headings", ["Plate 1,Plate 2", "Car 1,Car 2", "Plate,Second car", "Plates,", "Kennzeichen,Zweitwagen", "Reg1,Reg2"]
)
def test_a_second_car_comes_in(saved, headings):
    assert admitted(saved(f"Name,{headings}\nAl,{P},{Q}\nBo,{R},\n")) == {P: "Al", Q: "Al", R: "Bo"}


def test_a_car_on_a_row_of_its_own_has_its_owners_limits(saved):
    assert set(admitted(saved(f"Name,Plate,Active\nAl,{P},yes\n,{Q},\nBo,EF789,no\n,{R},\n"))) == {P, Q}


@pytest.mark.parametrize(
    ("rows", "others"),
    [
        (f"Bo,{Q},moved out\n,{R},", []),
        (f"Bo,{Q},moved out\n,{R},blue van\n,EF789,", []),
        (f"Bo,{Q},moved out\nBo,{R},\nBo,EF789,", []),
        (f"Bo,,evicted\n,{R},", []),
        (f"Bo,{Q},banned\n,{R},blue van", []),
        (f"Bo,{Q},until June\n,{R},", []),
        (f"Bo,{Q},sold the flat\n,{R},", []),
        (f"Bo,{Q},banned for an old debt\n,{R},", []),
        (f"Bo,{Q},sold\n,{R},", [R]),
        (f"Bo,{Q},old car\n,{R},", [R]),
        (f"Bo,{Q},expired\nBo,{R},", [R]),
    ],
)
@pytest.mark.parametrize("first", ["Name", "Flat"])
def test_what_is_said_of_an_owner_holds_for_their_other_cars(saved, first, rows, others):
    assert set(admitted(saved(f"{first},Plate,Notes\n{rows}\nAl,{P},\n"))) == {P, *others}


@pytest.mark.parametrize(
    "text",
    [
        f"Plate\n{P}\nKizárva\n{Q}\n",
        f"{P}\n\nKITILTVA\n{Q}\n",
        f"{P},Al\nKitiltott autók\n{Q},Bo\n",
        f"Name,Plate\nAl Smith,{P}\nKizárva,\nBo Jones,{Q}\n",
        f"Name,Plate\nAl,{P}\nKitiltott autók,\nBo,{Q}\n",
        f"Name,Plate\nAl,{P}\n\nKizárva,\nBo,{Q}\n",
        f"Flat,Name,Plate\n12,Al,{P}\nKizárva,,\n14,Bo,{Q}\n",
        f"Former residents\nPlate,Name,Paid\n{Q},Bo,yes\nStaff\n{P},Al,yes\n",
    ],
)
def test_a_title_in_any_language_keeps_its_rows_out_and_says_so(saved, caplog, text):
    assert set(admitted(saved(text))) == {P}
    assert "the rows under" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        f"Plate,Name,Colour\n{P},Al,Black\n{Q},Bo,White\n",
        f"{P},Al,Ford,Black\n{Q},Bo,Kia,Red\n",
        f"Plate,Name\n{P},Black\n{Q},White\n",
        f"Plate,Name,Type\n{P},Al,SUV\n{Q},Bo,Student\n",
        f"Plate,Name,Registered,EV\n{P},Al,2020-01-01,no\n{Q},Bo,,yes\n",
        f"Plate,Name,Info: lejárat,Info: dog\n{P},Al,2019-01-01,no\n{Q},Bo,,yes\n",
        f"Oak Court\n{P},Al\n{Q},Bo\n",
        f"Plate,Name\n{P},Al\n,Cy\nTBC,\n{Q},Bo\n",
        f"Name,Plate\nAl,{P}\nCy,\nDi van Dam,\nBo,{Q}\n",
        f"Name,Plate\nAl,\n,{P}\n\nBo,\n,{Q}\n",
        f"Flat,Name,Plate\n12,Al,{P}\n13A,,\nFlat 7,,\n14,Bo,{Q}\n",
        f"Blocked,Plate\n,{P}\nyes,{R}\n,{Q}\n",
        f"{P}\n{R},banned\n{Q}\n",
    ],
)
def test_ordinary_lists_raise_no_doubt(saved, text):
    assert set(admitted(saved(text))) == {P, Q}


def test_a_windows_code_page_costs_only_accents(saved, caplog):
    text = f"Matrícula;Nom;Bloqué\r\n{P};Jörg;non\r\n{Q};Bo;oui\r\nMÜ-AB 123;Cy;non\r\n"
    assert admitted(saved(text, "cp1252")) == {P: "J\ufffdrg"}
    assert "known.csv:4" in caplog.text and "CSV UTF-8" in caplog.text


def test_the_table_of_letters_is_loaded_only_when_needed(saved):
    code = (
        "import sys, lpd.gate.allow_list as a; a.AllowList(sys.argv[1]); print('confusable_homoglyphs' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code, saved("MÜ 123,Жора\n")], text=True) == "False\n"


@pytest.mark.parametrize(
    ("headings", "good", "bad"),
    [
        ("Status", "active", "BLOCKED"),
        ("Status", "", "suspended"),
        ("Status", "OK", ""),
        ("Status", "active", "blokced"),
        ("Active", "yes", "no"),
        ("Active", "x", ""),
        ("Enabled", "TRUE", "FALSE"),
        ("Access", "✓", "none"),
        ("Access", "24/7", "Sat-Sun"),
        ("is_active", "t", "f"),
        ("Until", "April 2027", "03/2027"),
        ("Days", "M-F", "week-end"),
        ("Paid", "1", "0"),
        ("Type", "visitor", "deny"),
        ("Blocked", "", "x"),
        ("Blocked", "no", "since March"),
        *(("Blocked", "-", mark) for mark in "*!×+❌🚫"),
        ("Status", "🟢", "🔴"),
        ("Status", "", "×"),
        ("Until", "–", "########"),
        ("Until", "n/a", "#N/A"),
        ("Permit", "valid", "until 2019-01-01"),
        ("Parking", "1 Sunday Road", "weekends only"),
        ("Notes", "Block B", "remove"),
        ("Blocked until", "", "2099-01-01"),
        ("Gesperrt", "nein", "ja"),
        ("Estado", "activo", "baja"),
        ("Allow/Block", "allow", "yes"),
        ('"Group(0 black list, 1 white list)"', "1", "0"),
        ("Type", "White list", "Black List"),
        *(("Type", good, "Black") for good in ("White", "Van", "Student", "")),
        ("Kategorie", "Mieter", "schwarz"),
        ("Lista", "Visitor", "Black"),
        ("Registered", "yes", "no"),
        ("Registered", "x", ""),
        ("Registered", "2020-01-01", "no"),
        ("Issued", "1", "0"),
        ("Eingetragen", "01.02.2020", "pending"),
        ("Notes", "blue Golf", "nein"),
        ("Notes", "blue Golf", "sold in May"),
        ("Notes", "disabled driver", "disabled"),
        ("Notes", "moved in 2019", "until 2019-01-01"),
        ("Notes", "", "Mon-Tue"),
        ("Notes", "12 bis rue Haute", "bis 31.12.2019"),
        ("Notes", "", "cleaner on Fridays"),
        ("Valid until", "10.03.2027", "09.03.2027"),
        ("ValidTo", "March 10th, 2027", "9-Mar-27"),
        ("Gültig bis", "Mi, 10. März 2027", "31.02.2099"),
        ("Geldig tot", "20270310", "soon"),
        ("Expiry date", "46456", "46455"),
        ("Expires", "2027-03-10 12:01:00", "2027-03-10T12:00:00"),
        ("Expires", "9999-12-31T23:59:59Z", "2027-03-09 23:59:59"),
        ("Until", "04/05/2027", "04/02/2027"),
        ("From", "02/01/2027", "04/02/2027"),
        ("From,To", "01/04/2027,12/31/2027", "04/01/2027,12/31/2027"),
        ("From,To", "04/01/2027,31/12/2027", "01/04/2027,31/12/2027"),
        ("From,To", "08:00,6 pm", "13:00,18:00"),
        ("Begin Time,Cancel Time", "2027-03-10 11:00,2027-03-10 13:00", "2027-03-10 13:00,2027-03-12 13:00"),
        ("Days", "Mon-Fri", "Sat & Sun"),
        ("Days", "weekdays", "1-13"),
        ("Days", "all", "none"),
        ("Days,Hours", "Wed,8-18", "Mon,Wed 8-18"),
        (
            "Arrival,From time,Departure,Until time",
            "2027-03-09,11:00,2027-03-11,13:00",
            "2027-03-08,13:00,2027-03-09,12:30",
        ),
        ("Tage", "Mo bis Mi", "Do-Di"),
        ("Dagen", "ma t/m vr", "weekend"),
        ("Días", "lunes a viernes", "ma"),
        ("Hours", "8-18", "22:00-06:00"),
        ("Hours", "9am to 5pm", "9-5"),
        ("Hours", "20:00-12:30", "8-12"),
        ("Horaires", "8h-9h30 et 11h–13h", "8h-9h30"),
        ("Hours,Days", "0800-1800,Wed", "0800-1800,Thu"),
        ("Schedule", "Sat 6:00-7:00; Mon-Fri 8:00-18:00", "Sat 8:00-18:00; Mon-Fri 6:00-7:00"),
    ],
)
def test_what_limits_a_row_is_followed(saved, headings, good, bad):
    assert admitted(saved(f"Plate,Name,{headings}\n{P},Al,{quoted(good, headings)}\n{Q},Bo,{bad}\n")) == {P: "Al"}


def quoted(cell, headings):
    return cell if "," in headings else f'"{cell}"'


def test_periods_cover_no_minute_outside_their_bounds():
    chance, start = random.Random(1), datetime(2027, 3, 8)
    for _ in range(200):
        first, last = (start + timedelta(hours=6 * n) for n in sorted(chance.sample(range(16), 2)))
        hours = chance.choice([None, (time(3), time(15)), (time(9), time()), (time(21), time(9))])
        last += timedelta(hours=1)  # a night that starts on a whole last day runs on
        found = list(periods(first, last, None, hours))
        for now in (start + timedelta(hours=n) for n in range(-24, 120)):
            is_open = not hours or (now.hour - hours[0].hour) % 24 < (hours[1].hour - hours[0].hour) % 24
            assert any(in_force(period, now) for period in found) == (first <= now < last and is_open)


@pytest.mark.parametrize(
    "rest",
    [
        f"## {Q},Bo\n",
        f'"#{Q}","Bo"\n',
        f"// {Q},Bo\n",
        f";{Q},Bo\n",
        f"{Q},#Bo\n",
        f"{Q} -> {R},Bo\n",
        f"# -- the following are blocked --\n\n{Q},Bo\n",
        f"{Q},Bo (moved out)\n",
        f"{Q} (old),Bo\n",
        f"{Q},Bo,2019-01-01\n",
        f"\nBLOCKED,\n{Q},Bo\n",
        f"Gesperrt:\n{Q},Bo\n",
        f"Blocked plates,Reason\n{Q},Bo\n",
        f"BLOCKED\n# tenants\n{Q},Bo\n",
        f"\n# banned\n{Q},Bo\n",
        f"\n# Blocked since the meeting\n{Q},Bo\n",
        f"# do not let in:\n{Q},Bo\n",
        f"\n# visitors until 2019-01-01\n{Q},Bo\n",
        f"{Q},Bo 🚫\n",
        f"\nFormer residents\nPlate,Name\n{Q},Bo\n",
        f"\nWeekends only,\n{Q},Bo\n",
        f"\nKizárva,\n{Q},Bo\n",
        f"Kizárva\n{Q},Bo\n",
        f"KITILTVA,\n{Q},Bo\n",
        f"{R},Bo (moved out)\n{Q},\n",
        f"{Q},Bo\n\nBlocked,\n{Q},Bo\n",
        f"{Q},Bo\n{Q};Bo;blocked\n",
        f'{Q},Bo\n{Q},"Bo, blocked\n',
        f"{Q},Bo\nXK 447 TZ stolen\n",
        f"{Q}",
    ],
)
def test_rows_and_sections_that_keep_out(saved, rest):
    assert admitted(saved(f"Plate,Name\n{P},Al\n{rest}")) == {P: "Al"}


@pytest.mark.parametrize("row", [f"{Q},Bo,blokced,", f"{Q},Bo,blocked,31.02.", f"{Q},Smith, Bo,no,", f"{Q}*,Bo,no,"])
def test_a_bad_row_that_may_block_does(saved, row):
    assert admitted(saved(f"Plate,Name,Active,Until\n{Q},Bo,yes,\n{row}\n{P},Al,yes,\n")) == {P: "Al"}


@pytest.mark.parametrize(
    "row", ["sold,Di", "awaiting plate,New tenant", ",Di sold her car", "# replaces a stolen car", "", "EF789 stolen"]
)
def test_a_remark_starts_no_section_and_no_table(saved, row):
    assert set(admitted(saved(f"Plate,Name,Active\n{P},Al,x\n{row}\n{Q},Bo,x\n{R},Cy,\n"))) == {P, Q}


@pytest.mark.parametrize("comment", ["EF789 until 1 May", "EF789,Di,sold", "replaces a stolen car", "residents only"])
def test_nor_does_a_comment_after_a_gap(saved, comment):
    assert set(admitted(saved(f"Plate,Name\n{P},Al\n\n# {comment}\n{Q},Bo\n"))) == {P, Q}


@pytest.mark.parametrize("name", ["Sam", "Fred", "Till", "Nur Ali", "Sunday", "Anne-Marie", "Block", "Jo Ma"])
@pytest.mark.parametrize("header", ["", "Plate,Name\n"])
def test_a_name_sets_no_limit(saved, header, name):
    assert admitted(saved(f"{header}{P},{name}\n")) == {P: name}


def test_a_section_ends_at_the_next(saved):
    assert admitted(saved(f"Blacklist\nPlate,Name\n{Q},Bo\n\nStaff,\n{P},Al\n")) == {P: "Al"}


@pytest.mark.parametrize(
    "row",
    ["?,Bo", "CD456 Bob", "CD456;Bo", 'CD456,"Bo', "AB,Bo", f"Bo,{R}", f"{Q},Bo,soon", ",".join([R] * 16000)],
    ids=lambda row: row[:20],
)
def test_a_bad_row_costs_only_itself(saved, caplog, row):
    assert admitted(saved(f'Plate,Name,Until\n{P},Al\n{row}\n{Q},"Bo"\n')) == {P: "Al", Q: "Bo"}
    assert "known.csv:3: " in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("PK\3\4\0\0", "CSV UTF-8"),
        ("\n" * 500_001, "500,000 lines"),
        (",".join([P] * 16000), "256 cells"),
        ("Al,Bo\nCy,Di\n", "no column holds plates"),
        (f"Al,APT204,{P}\nBo,APT317,{Q}\n", "column 2 or in column 3"),
        (f"Plate,Name,Lejárat\n{P},Al,2019-01-01\n", "'Lejárat' has '2019-01-01'.*Head it"),
        (f"Plate,Name,Fizetett\n{P},Al,x\n{Q},Bo,\n", "'Fizetett'"),
        (f"Plate,Name,Fizetett\n{P},Al,+\n{Q},Bo,-\n", "'Fizetett'"),
        (f"Plate,Name,When\n{P},Al,Mon-Fri\n", "'When'"),
        (f"Plate,Name,Sat\n{P},Al,yes\n", "'Sat'"),
        (f"Plate,Name,Gate\n{P},Al,North\n", "'Gate'"),
        (f"Plate,Name,Not blocked\n{P},Al,no\n", "'Not blocked'"),
        (f"Plate,Name,Slot\n{P},Al,22-06\n", "'Slot'"),
        (f"Numeris,Vardas,Būsena\n{P},Al,užblokuota\n", "'Būsena'"),
        (f"Plate,Name,Permit date\n{P},Al,2019-01-01\n", "'Permit date'"),
        (f"Plate,Name,Resident\n{P},Al,no\n", "'Resident'"),
        (f"Plate,Name,Type\n{P},Al,0\n{Q},Bo,1\n", "'Type'"),
        (f"Plate,Name,Days off\n{P},Al,Wed\n", "'Days off'"),
        (f"{P},Al,2019-01-01\n", "column 3"),
    ],
    ids=lambda value: value[:30],
)
def test_an_unclear_table_is_refused_with_its_cause(saved, text, cause):
    with pytest.raises(lpd.OptionError, match=cause):
        AllowList(saved(text))


def test_it_says_what_was_taken(saved, caplog):
    AllowList(saved(f"Car,Owner,Active,Other\n{P},Al,yes,{R}\n{Q},Bo,no\n"))
    assert "1 plate(s), and 1 blocked (plate: 'Car'; name: 'Owner'; status: 'Active')" in caplog.text


@pytest.fixture
def wait(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(allow_list, "monotonic", lambda: now[0])
    return lambda: now.__setitem__(0, now[0] + allow_list.SETTLING_SECONDS)


def test_changes_are_taken_up_and_damage_keeps_the_last_good_list(saved, caplog):
    allowed = AllowList(saved(f"{P},Al"))
    assert allowed.current() is allowed.current()
    saved(f"{Q},Bo\n?,Cy\n")
    assert admitted(allowed) == {Q: "Bo"}
    for damage in "\0\0", "<html>Not found</html>":
        saved(damage)
        assert admitted(allowed) == admitted(allowed) == {Q: "Bo"}
    allowed.path.unlink()
    assert admitted(allowed) == admitted(pickle.loads(pickle.dumps(allowed))) == {Q: "Bo"}
    assert caplog.text.count("last good list") == 3
    saved("")
    assert admitted(allowed) == {}


def test_a_list_that_grows_too_long_stops_no_gate(saved, monkeypatch):
    monkeypatch.setattr(allow_list, "MOST_LINES", 2)
    allowed = AllowList(saved(f"{P},Al\n"))
    saved(f"{P} / {Q} / {R},Al\n")
    assert (set(admitted(allowed)), "may have 2 plates" in allowed.error) == ({P}, True)


def test_an_unclear_edit_still_revokes(saved):
    allowed = AllowList(saved(f"Plate,Name\n{P},Al\n{Q},Bo\n{R},Cy\n"))
    saved(f"Plate,Name,Gate\n{P},Al,North\n{R},Cy,blocked\nEF789,Di,North\n")
    assert admitted(allowed) == {P: "Al"}


@pytest.mark.parametrize("rows", ["no,,", "yes,2019-01-01,", f"yes,,\n{Q},Bo,no,,"])
def test_and_so_do_its_other_columns(saved, rows):
    allowed = AllowList(saved(f"Plate,Name,Active,Until\n{P},Al,yes,\n{Q},Bo,yes,\n"))
    saved(f"Plate,Name,Active,Until,Gate\n{P},Al,yes,,North\n{Q},Bo,{rows}\n")
    assert admitted(allowed) == {P: "Al"}


def test_an_edit_that_leaves_the_plates_column_unclear_revokes_too(saved):
    allowed = AllowList(saved(f"{P},Al\n{Q},Bo\n{R},Cy\n"))
    saved(f"{P},Al,APT204\n{R},Cy,APT317,blocked\n")
    assert (admitted(allowed), "could be in" in allowed.error) == ({P: "Al"}, True)


def test_a_change_that_could_not_be_opened_is_tried_again(saved, wait, monkeypatch, caplog):
    allowed = AllowList(saved(f"{P},Al\n{Q},Bo\n"))
    saved(f"{P},Al\n")
    with monkeypatch.context() as locked:
        locked.setattr(type(allowed.path), "open", Mock(side_effect=PermissionError(13, "Permission denied")))
        for _ in range(3):
            assert set(admitted(allowed)) == {P, Q}
            wait()
    assert (admitted(allowed), allowed.error, caplog.text.count("Permission denied")) == ({P: "Al"}, None, 1)


def test_a_writer_that_dies_lifts_no_block_and_lists_no_fragment(saved, wait):
    allowed = AllowList(saved(f"Plate\n{P}\n\nBlocked\n{P}\n"))
    saved(f"Plate\n{P}\nXK447")
    allowed.current()
    allowed.path.unlink()
    assert not admitted(allowed)


@pytest.mark.parametrize("is_new", [False, True])
def test_a_half_written_file_admits_nobody_whom_the_whole_does_not(saved, wait, is_new):
    for text in f"Plate\n{P}\n{Q}\n", f"Name,Plate,Until\nAl,{P},\nBo,{Q},2019-01-01\n":
        allowed = AllowList(saved("" if is_new else text))
        seen = set()
        for end in range(len(text) + 1):
            saved(text[:end])
            seen |= set(admitted(allowed))
            if not is_new:  # however long the writer stalls
                wait()
                seen |= set(admitted(allowed))
        assert seen == set(admitted(allowed.path))


def test_what_may_be_half_written_counts_once_the_file_stands_still(saved, wait):
    allowed = AllowList(saved(f"Plate,Blocked\n{P},no\n{P},yes\n"))
    saved(f"Plate,Blocked\n{P},no\n{Q},no")
    assert not admitted(allowed)
    wait()
    assert set(admitted(allowed)) == {P, Q}


def test_valid_since_is_a_first_date_and_since_alone_is_not(saved):
    assert admitted(saved(f"Plate,Name,Valid since\n{P},Al,2099-01-01\n{Q},Bo,2020-01-01\n")) == {Q: "Bo"}
    assert admitted(saved(f"Plate,Name,Since\n{Q},Bo,2020\n")) == {Q: "Bo"}


@pytest.mark.parametrize("header", ["", "Plate,Name\n"])
@pytest.mark.parametrize("plate", ["N0SN0W", "VAN4U2", "REG 1X2", "NAME1X2"])
@pytest.mark.parametrize("name", ["A", "Owner"])
def test_a_first_row_that_resembles_headings_is_an_entry(saved, header, plate, name):
    assert admitted(saved(f"{header}{plate},{name}\n{Q},Bo\n")) == {plate.replace(" ", ""): name, Q: "Bo"}
