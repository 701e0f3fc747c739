import cProfile
import json
import pstats
import unicodedata
from pathlib import Path

import pytest
from PIL import Image

import lpd
from lpd.labels import Label, Picture, read_folder
from lpd.labels.locate import PictureIndex

BOX = (50, 25, 100, 25)
CORNERS = ((50, 30), (150, 25), (148, 45), (52, 50))
ROW = "0 0.5 0.375 0.5 0.25\n"
OBJECT = """<object>
  <name>plate</name>
  <bndbox><xmin>51</xmin><ymin>26</ymin>
    <xmax>150</xmax><ymax>50</ymax></bndbox>
</object>
"""


def voc(objects=OBJECT, name="a.jpg", size=(200, 100)):
    head = "<size><width>{}</width><height>{}</height></size>".format(*size)
    return f'<?xml version="1.0"?>\n<annotation><filename>{name}</filename>{head}\n{objects}</annotation>\n'


def coco(name="a.jpg", image=(), more=(), **annotation):
    images = [{"id": 7, "file_name": name, "width": 200, "height": 100, **dict(image)}]
    annotations = [{"id": 40, "image_id": 7, "category_id": 3, "bbox": BOX, **annotation}]
    rest = json.dumps({"categories": [{"id": 1, "name": "car"}, {"id": 3, "name": "License_Plate"}], **dict(more)})
    return f'{{\n"images":\n{json.dumps(images)},\n"annotations":\n{json.dumps(annotations)},\n{rest[1:]}'


@pytest.fixture
def read(tmp_path):
    """Makes a folder from names and contents, None standing for a 200x100 picture, and reads it."""

    def read(files, given="", encoding="utf-8"):
        for name, contents in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            if contents is None:
                Image.new("L", (200, 100)).save(tmp_path / name, "PNG")
            else:
                (tmp_path / name).write_bytes(contents.encode(encoding))
        return read_folder(tmp_path / given)

    return read


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    ("picture", "labels"),
    [
        ("a.jpg", {"annotations.json": coco()}),
        ("train/a.jpg", {"train/_annotations.coco.json": coco(), "README.roboflow.txt": "An export"}),
        ("images/default/a.jpg", {"annotations/instances_default.json": coco(segmentation=[])}),
        ("images/a.jpg", {"result.json": coco("/label-studio/media/upload/1/a.jpg")}),
        ("images/A.JPG", {"result.json": coco("C:\\gate\\a.jpg", image_id="7", iscrowd="0")}),
        (unicodedata.normalize("NFD", "entrée.jpg"), {"set.json": coco("entrée.jpg")}),
        ("a.jpg_large", {"a.json": coco("a.jpg_large")}),
        ("images/frame 7", {"a.json": coco("frame 7")}),
        ("a.img", {"a.xml": voc(name="a.img"), "a.xml.bak": voc()}),
        ("a.img", {"a.txt": ROW, "train.txt": "a.img", "train.cache": "not a picture"}),
        ("a.jpg", {"a.xml": voc()}),
        ("renamed.png", {"renamed.xml": voc(size=(0, 0))}),
        ("JPEGImages/a.jpg", {"Annotations/a.xml": voc(), "ImageSets/Main/train.txt": "a\n"}),
        ("a.jpg", {"a.xml": voc(OBJECT.replace(">51<", "> 51.0 <") * 2)}),
        ("a.jpg", {"a.txt": ROW, "classes.txt": "plate\n"}),
        ("a.b.jpg", {"a.b.txt": ROW.replace(".", ",").replace(" ", "\t")}),
        ("images/a.jpg", {"labels/a.txt": "# checked\n" + ROW, "notes.json": '{"categories": []}'}),
        ("obj_train_data/a.png", {"obj_train_data/a.txt": ROW, "obj.names": "tag", "train.txt": "data/a.png"}),
        ("images/val/a.jpg", {"labels/val/a.txt": ROW.strip() + " 0.93", "data.yaml": "names: ['0']"}),
    ],
)
def test_exports(read, tmp_path, picture, labels):
    assert read({picture: None, **labels}) == [Picture(tmp_path / picture, (Label(BOX),))]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("labels", [{"a.json": coco()}, {"a.xml": voc()}, {"a.txt": ROW, "classes.txt": "plate\n"}])
def test_files_saved_by_windows(read, labels, encoding):
    saved = {name: "\r\n" + text.replace("\n", " \r\n\r\n") for name, text in labels.items()}
    assert read({"a.jpg": None, **saved}, encoding=encoding)[0].labels == (Label(BOX),)


@pytest.mark.parametrize("layout", ["images/{}/a.jpg labels/{}/a.txt", "{}/images/a.jpg {}/labels/a.txt"])
def test_splits_may_repeat_a_name(read, tmp_path, layout):
    train, train_labels, val, val_labels = (layout.replace("{}", "train") + " " + layout.replace("{}", "val")).split()
    pictures = read({train: None, train_labels: ROW, val: None, val_labels: ""})
    assert pictures == [Picture(tmp_path / train, (Label(BOX),)), Picture(tmp_path / val)]


def test_one_coco_file_of_several(read, tmp_path):
    files = {f"images/{split}/a.jpg": None for split in ("train", "val")}
    files.update({f"annotations/instances_{split}.json": coco() for split in ("train", "val")})
    assert [p.path for p in read(files, "annotations/instances_val.json")] == [tmp_path / "images/val/a.jpg"]


def test_pictures_alone_hold_no_plates(read, tmp_path):
    assert read({"lane/a.jpg": None, "README.txt": "An empty lane"}) == [Picture(tmp_path / "lane/a.jpg")]


def test_a_picture_without_a_label_file_is_left_out(read):
    with pytest.warns(UserWarning, match=r"left out 1 picture.*b\.jpg"):
        assert len(read({"a.jpg": None, "a.txt": ROW, "b.jpg": None})) == 1


@pytest.mark.parametrize(
    "names",
    [
        {"classes.txt": "car\n\nnumber plate\n"},
        {"data.yaml": "nc: 2\nnames: ['car',\n  'placa']  # two\nval: x"},
        {"data.yaml": "names:\r\n- car\r\n- LP\r\nnc: 2"},
        {"data.yaml": "names:\n  1: plate # ours\n  0: car\ntrain: x"},
        {"data.yaml": "nc: 2\rnames:\r- car\r- LP\r"},
        {"data.yaml": "names: {0: car, 1: plate}"},
        {"data.yaml": "names: ['car', 'plate, licence', 'bus']"},
        {"data.yaml": "names: ['car', '#plate']\nnc: 2"},
        {"data.yaml": '{"names": {"0": "car", "1": "[plate]", "2": no}}'},
        {"data.yaml": "all: &all [car, plate]\nnames: *all", "notes.yaml": "{{ not YAML"},
    ],
)
def test_other_yolo_classes_are_dropped(read, names):
    with pytest.warns(UserWarning, match="'car'"):
        (picture,) = read({"a.jpg": None, "a.txt": "0 0.5 0.5 1 1\n1" + ROW[1:], **names})
    assert picture.labels == (Label(BOX),)


def test_a_comma_in_a_name_shifts_no_class(read):
    files = {"a.jpg": None, "a.txt": "1 0.5 0.5 1 1\n2" + ROW[1:], "data.yaml": "names: ['car, van', bus, plate]"}
    with pytest.warns(UserWarning, match="'bus'"):
        assert read(files)[0].labels == (Label(BOX),)


@pytest.mark.parametrize(
    "name", ["Plat", "plat_nomor", "PlatNomor", "pelat", "nummerplaat", "biển số", "車牌", "matri\u0301cula"]
)
def test_names_for_a_plate(read, name):
    classes = f"platform\ntemplate\nplacard\n{name}"
    rows = "".join(f"{index} 0.5 0.5 1 1\n" for index in range(3)) + "3" + ROW[1:]
    with pytest.warns(UserWarning, match="'placard', 'platform', 'template'"):
        assert read({"a.jpg": None, "a.txt": rows, "classes.txt": classes})[0].labels == (Label(BOX),)


@pytest.mark.parametrize(
    ("signature", "box"),
    [
        ("<owner><flickrid>NULL</flickrid><name>Label Studio</name></owner>", (51, 26, 99, 24)),
        ("<source><annotation>Unknown</annotation><image>Unknown</image></source>", (51, 26, 99, 24)),
        ("<source><database>Unknown</database></source>", BOX),
    ],
    ids=["Label Studio", "CVAT", "LabelImg"],
)
def test_voc_counts_as_its_tool_does(read, signature, box):
    assert read({"a.jpg": None, "a.xml": voc(signature + OBJECT)})[0].labels == (Label(box),)


@pytest.mark.parametrize("declared", [(100, 200), (200, 100)], ids=["stored size", "upright size"])
def test_label_studio_s_export_of_a_phone_photo(read, tmp_path, declared):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("L", (100, 200)).save(tmp_path / "a.jpg", exif=exif)
    export = {"image": dict(zip(("width", "height"), declared)), "more": {"info": {"contributor": "Label Studio"}}}
    assert read({"result.json": coco(**export, segmentation=[])})[0].labels == (Label(BOX),)
    polygon = [value for x, y in CORNERS for value in (x / 200 * declared[0], y / 100 * declared[1])]
    bounds = [value * scale for value, scale in zip(BOX, (declared[0] / 200, declared[1] / 100) * 2)]
    (label,) = read({"result.json": coco(**export, segmentation=[polygon], bbox=bounds)})[0].labels
    assert sum(label.corners, label.box) == pytest.approx(sum(CORNERS, BOX))


@pytest.mark.parametrize(
    ("label_file", "name"),
    [("set.json", "C:/cars/{}/front.jpg"), ("images/{}/front.xml", "front"), ("labels/{}/front.txt", "front")],
)
def test_pictures_that_share_a_name_are_found_in_linear_time(label_file, name):
    def calls(count):
        paths = [Path(f"/site/images/{number}/front.jpg") for number in range(count)]
        index, profile = PictureIndex(paths), cProfile.Profile()
        with profile:
            found = [index.find(name.format(n), Path("/site", label_file.format(n)), "") for n in range(count)]
        assert found == paths
        return pstats.Stats(profile).total_calls

    assert calls(200) < 5 * calls(50)


def test_a_set_with_only_cars_labelled_has_no_plates(read):
    with pytest.warns(UserWarning, match="'car'"):
        assert read({"a.jpg": None, "a.json": coco(category_id=1)})[0].labels == ()


def test_a_roboflow_project_s_name_is_no_class(read):
    categories = [{"id": 0, "name": "plates"}, {"id": 3, "name": "0", "supercategory": "plates"}]
    assert read({"a.jpg": None, "a.json": coco(more={"categories": categories})})[0].labels == (Label(BOX),)


def test_ignored_and_incomplete(read):
    (picture,) = read({"a.jpg": None, "a.json": coco(iscrowd=1, more={"info": {"all_plates_labelled": False}})})
    assert (picture.labels, picture.complete) == ((Label(BOX, ignored=True),), False)


def test_a_lookalike_is_clipped_and_is_no_label(read):
    (picture,) = read({"a.jpg": None, "a.json": coco(image={"not_a_plate": [-5, 60, 45, 20]})})
    assert picture.lookalike == (0, 60, 40, 20) and picture.labels == (Label(BOX),)
    with pytest.raises(lpd.LabelError, match=r"image 7: not_a_plate is \[1, 2\], not"):
        read({"a.json": coco(image={"not_a_plate": [1, 2]})})


def test_voc_difficult_and_zero(read):
    difficult = OBJECT.replace(">51<", ">0<").replace("</name>", "</name><difficult>1</difficult>")
    assert read({"a.jpg": None, "a.xml": voc(difficult)})[0].labels == (Label((0, 25, 150, 25), ignored=True),)


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (2, 3, 0, 1), (3, 2, 1, 0), (0, 1, 3, 2), (1, 2, 3, 0, 1)])
def test_corners_in_any_order(read, order):
    polygon = [value for index in order for value in CORNERS[index]]
    assert read({"a.jpg": None, "a.json": coco(segmentation=[polygon])})[0].labels == (Label(BOX, CORNERS),)


def test_a_polygon_that_repeats_the_box_gives_no_corners(read):
    polygon = [50, 25, 150, 25, 150, 50, 50, 50]
    assert read({"a.jpg": None, "a.json": coco(segmentation=[polygon])})[0].labels == (Label(BOX),)


@pytest.mark.parametrize(
    ("start", "end", "settings"),
    [("0", "", ""), (ROW.strip(), "", "kpt_shape: [4, 2]"), (ROW.strip(), " 2", "kpt_shape:\n- 4\n- 3")],
)
def test_yolo_polygons_and_keypoints(read, start, end, settings):
    row = start + "".join(f" {x / 200} {y / 100}{end}" for x, y in CORNERS)
    (label,) = read({"a.jpg": None, "a.txt": row, "data.yaml": settings})[0].labels
    assert sum(label.corners, label.box) == pytest.approx(sum(CORNERS, BOX))


def test_a_rotated_box(read):
    (label,) = read({"a.jpg": None, "a.json": coco(bbox=[75, 45, 50, 10], attributes={"rotation": 36.8699})})[0].labels
    assert sum(label.corners, label.box) == pytest.approx((77, 31, 46, 38, 83, 31, 123, 61, 117, 69, 77, 39), abs=1e-3)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.json": coco()[:-9]}, r"a\.json:6: not valid JSON"),
        ({"a.json": ""}, r"a\.json: not COCO"),
        ({"a.json": coco("b.jpg")}, r"a\.json: image 7: there is no picture 'b\.jpg'"),
        ({"a.json": coco(image_id=8)}, r"a\.json: annotation 40: no image has the id 8"),
        ({"a.json": coco(id=None, image_id=None)}, r"a\.json: annotations\[0\]: 'image_id' is missing"),
        ({"a.json": coco(category_id=2)}, r"a\.json: annotation 40: .*no category"),
        ({"a.json": coco(bbox=[1, 2, 3])}, r"a\.json: annotation 40: .*not \[x, y, width, height\]"),
        ({"a.json": coco(bbox=[1, 2, 3, float("nan")])}, r"a\.json: annotation 40: .*not a number"),
        ({"a.json": coco(bbox=[0.1, 0.1, 0.5, 0.2])}, r"a\.json: annotation 40: .*at least 1"),
        ({"a.json": coco(bbox=[300, 0, 50, 20])}, r"a\.json: annotation 40: .*outside the 200x100 picture"),
        ({"a.json": coco(image={"width": 100, "height": 200})}, r"a\.json: image 7: .*EXIF"),
        ({"a.json": coco(), "b.json": coco()}, r"b\.json: image 7: .*already has labels, at .*a\.json: image 7"),
        ({"a.json": '{"images": 3}'}, r"a\.json: 'images' must be a list"),
        ({"a.xml": voc(size=(400, 200))}, r"a\.xml:2: .*resized"),
        ({"a.xml": "\n" + voc().replace("</name>", "")}, r"a\.xml:8: not valid XML"),
        ({"a.xml": voc().replace("150", "wide")}, r"a\.xml:6: xmax is 'wide'"),
        ({"a.xml": voc().replace("150", "10")}, r"a\.xml:3: the box is -40 by 25"),
        ({"a.xml": voc("<object/>")}, r"a\.xml:3: .*no <bndbox>"),
        ({"b.xml": voc(name="b.jpg")}, r"b\.xml:2: there is no picture"),
        ({"a.txt": ROW + "\n0 100 37 100 25"}, r"a\.txt:3: .*fractions"),
        ({"a.txt": "0,0.5,0.5,0.1,0.1"}, r"a\.txt:1: expected"),
        ({"a.txt": "plate 0.5 0.5 0.1 0.1"}, r"a\.txt:1: .*'plate', not a number"),
        ({"a.txt": "0 .1 .1 .9 .1 .9 .9 .1"}, r"a\.txt:1: .*odd number"),
        ({"a.txt": "1" + ROW[1:], "classes.txt": "plate"}, r"a\.txt:1: the class 1"),
        ({"a.txt": ROW + "1" + ROW[1:]}, "which of these classes are plates: '0', '1'"),
        ({"a.txt": ROW, "data.yaml": "nc: 1\nnames: [plate]]"}, r"data\.yaml:2: not valid YAML"),
        ({"a.txt": ROW, "data.yaml": "names: {plate: 0}"}, r"data\.yaml: 'names' must be"),
        ({"a.txt": ROW, "data.yaml": "kpt_shape: 4"}, r"data\.yaml: 'kpt_shape' must be"),
        ({"a.txt": ROW, "1.yaml": "names: [plate]", "2.yaml": "names: [car]"}, "different classes"),
        ({"a.txt": ROW, "a.png": None}, r"a\.txt: 'a' could be"),
        ({"b.txt": ROW}, r"b\.txt: there is no picture"),
        ({"a.json": '{"shapes": []}'}, r"a\.json: not COCO"),
        ({"annotations.xml": "<annotations/>"}, r"annotations\.xml: not COCO"),
        ({"boxes.csv": "a.jpg,1,2,3,4"}, r"boxes\.csv: not COCO"),
        ({"b.jpg": "text"}, r"b\.jpg: not a picture"),
    ],
)
def test_bad_labels_are_named(read, files, message):
    with pytest.raises(lpd.LabelError, match=message):
        read({"a.jpg": None, **files})


@pytest.mark.parametrize(("given", "message"), [("labels", "no picture"), ("gone", "No such file")])
def test_the_wrong_folder(read, given, message):
    with pytest.raises(lpd.LabelError, match=message):
        read({"images/train/a.jpg": None, "labels/train/a.txt": ROW}, given)


@pytest.mark.parametrize(
    ("given", "picture", "labels"),
    [
        ("val", "val/images/a.jpg", "val/labels/a.txt"),
        ("val/images", "val/images/a.jpg", "val/labels/a.txt"),
        ("images/val", "images/val/a.jpg", "labels/val/a.txt"),
    ],
)
def test_a_yolo_split_is_read_as_in_the_whole_export(read, given, picture, labels):
    keypoints = "".join(f" {x / 200} {y / 100}" for x, y in CORNERS)
    files = {picture: None, labels: "1" + ROW[1:-1] + keypoints, "data.yaml": "kpt_shape: [4, 2]\nnames: [car, plate]"}
    (label,) = read(files, given)[0].labels
    assert sum(label.corners, label.box) == pytest.approx(sum(CORNERS, BOX))
    with pytest.warns(UserWarning, match="'car'"):
        assert read({labels: ROW}, given)[0].labels == ()


@pytest.mark.parametrize(
    ("picture", "labels"),
    [
        ("train2017/a.jpg", {"annotations/instances_train2017.json": coco()}),
        ("data/entrée 1.jpg", {"labels.json": coco("data\\entrée 1.jpg")}),
        ("images/train/a.jpg", {"train.json": coco()}),
        ("JPEGImages/a.jpg", {"Annotations/a.xml": voc()}),
        ("images/a.jpg", {"annotations.csv": "a.jpg,1,2,3,4"}),
        ("photos/a.jpg", {"labels/a.txt": ROW}),
    ],
)
def test_pictures_labelled_from_outside_are_not_plate_free(read, picture, labels):
    with pytest.raises(lpd.LabelError, match="labels seem to be in"):
        read({picture: None, **labels}, picture.rpartition("/")[0])


def test_other_pictures_labels_do_not_stop_a_plate_free_folder(read):
    files = {"lane/1.jpg": None, "site.json": coco("11.jpg"), "labels/11.txt": ROW, "out.json": '{"source": "1.jpg"}'}
    assert read(files, "lane")[0].labels == ()
