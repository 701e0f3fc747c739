"""Pascal VOC: an XML file for each picture."""

from __future__ import annotations

from pathlib import Path, PureWindowsPath
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ..errors import LabelError
from .classes import keep_plates
from .drafts import Draft, Mark, number, read_text
from .locate import PictureIndex


def read_voc(folder: Path, files: list[Path], pictures: PictureIndex) -> list[Draft]:
    roots = ((path, _parse(path)) for path in files if path.suffix.lower() == ".xml")
    return keep_plates([_draft(path, root, pictures) for path, root in roots if root.tag == "annotation"], (), folder)


def _parse(path: Path) -> Element:
    """The tree without namespaces, each element with a "place" attribute, which ElementTree's parser cannot give."""
    whole = read_text(path)
    text = whole.lstrip()
    skipped = whole.count("\n", 0, len(whole) - len(text))
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler = lambda tag, _: builder.start(
        tag.rpartition(":")[2], {"place": f"{path}:{parser.CurrentLineNumber + skipped}"}
    )
    parser.EndElementHandler = lambda tag: builder.end(tag.rpartition(":")[2])
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise LabelError(f"{path}:{error.lineno + skipped}: not valid XML: {expat.ErrorString(error.code)}") from None
    return builder.close()


def _draft(path: Path, root: Element, pictures: PictureIndex) -> Draft:
    place, stated = root.attrib["place"], _text(root, "filename")
    # <filename> goes stale when files are renamed, so the label file's own name comes first.
    names = [stated, path.stem] if PureWindowsPath(stated).stem == path.stem else [path.stem, stated]
    picture = next(filter(None, (pictures.find(name, path, place) for name in names)), None)
    if picture is None:
        raise LabelError(f"{place}: there is no picture {' or '.join(map(repr, filter(None, names)))} in the folder")
    width, height = (number(_text(root, f"size/{side}") or 0, side, place) for side in ("width", "height"))
    origin = _first_pixel(root)
    return Draft(place, picture, [_mark(element, origin) for element in root.findall("object")], (width, height))


def _first_pixel(root: Element) -> int:
    """VOC counts pixels from 1 and includes both ends. Label Studio and CVAT give a box's edges, from 0."""
    label_studio = _text(root, "owner/name") == "Label Studio"
    cvat = _text(root, "source/annotation") == _text(root, "source/image") == "Unknown"
    return 0 if label_studio or cvat or root.find("object/attributes/attribute") is not None else 1


def _mark(element: Element, origin: int) -> Mark:
    place, bounds = element.attrib["place"], element.find("bndbox")
    if bounds is None:
        raise LabelError(f"{place}: the object has no <bndbox>")
    left, top, right, bottom = (
        number(bounds.findtext(tag), tag, next(bounds.iter(tag), bounds).attrib["place"])
        for tag in ("xmin", "ymin", "xmax", "ymax")
    )
    left, top = left - origin, top - origin
    mark = Mark(place, _text(element, "name"), [left, top, right - left, bottom - top])
    mark.ignored = _text(element, "difficult").lower() in ("1", "true")
    for attribute in element.iterfind("attributes/attribute[name='rotation']"):  # from CVAT
        mark.rotation = number(attribute.findtext("value"), "rotation", place)
    return mark


def _text(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()
