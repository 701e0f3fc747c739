"""Any file gives well-formed entries or an lpd.Error, and as a change to a list in force it raises nothing."""

import logging
import re
import sys
import tempfile
from pathlib import Path

import atheris

import lpd

with atheris.instrument_imports(include=["lpd.gate"]):
    from lpd.gate.allow_list import AllowList

SEEDS = [
    "AB-123-CD,Alice\nxk 447 tz,Bob",
    'Title\nName;Plate 1;Plate 2;Active;Notes\n"Zoë";MÜ-Ö 12 / А123ВС;"XK447\nTZ";x;van\nBo;B0551;;;\n',
    "Plate,From,Until\nAB123,01/02/2027,31 Dec 2027 18:00\nCD456,2027-01-02T08:00:00+01:00,46400\nEF789,8:00\n",
    "Plate\tDays\tHours\tBlocked\nAB123\tMon-Fri\t8am-6pm\tno\nCD456\tSa, So\t22:00-06:00\t\n\nBLOCKED\nEF789\n",
]


def check(data):
    FILE.write_text(SEEDS[0])
    running = AllowList(FILE)
    FILE.write_bytes(data)
    running.current()
    try:
        entries = AllowList(FILE).current().entries
    except lpd.Error:
        return
    for entry in entries:
        assert entry.plates and all(re.fullmatch("[A-Z0-9]{3,12}", plate) for plate in entry.plates)
        assert entry.blocked or entry.name
        assert entry.days is None or (entry.days and entry.days <= set(range(7)))
        assert not (entry.first_date and entry.last_date) or entry.first_date <= entry.last_date


if __name__ == "__main__":
    logging.disable()
    FILE = Path(tempfile.mkdtemp(dir=Path(sys.argv[1]).parent), "known.csv")
    for index, seed in enumerate(SEEDS):
        Path(sys.argv[1], f"{index}.csv").write_bytes(seed.encode())
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
