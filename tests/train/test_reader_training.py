"""The reader's trainer, and the core against PyTorch."""

import hashlib
import json
from collections import Counter
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from PIL import Image
from text.signs import car, one_row

import lpd
from lpd._native import ffi, lib
from lpd.frames import image_view
from lpd.labels import read_folder
from lpd.model import read_model
from lpd.reading import Reader, text_key
from lpd.train.job import Job
from lpd.train.reader import learning, lessons
from lpd.train.reader.crops import Lens, crops_of, dark_on_light, poses_of
from lpd.train.reader.dies import random_dies
from lpd.train.reader.model import network_record, read_network, reader_file
from lpd.train.reader.network import CLASSES, Network, best_texts, text_losses
from lpd.train.reader.obstacles import obstructed
from lpd.train.reader.styles import text_of
from lpd.train.reader.tiles import Sight, Tile, backdrops, rendered_tile
from lpd.train.reader.transcribe import transcribe
from lpd.train.render import Style, demo_scene
from lpd.train.render.lettering import CAPITAL, HEADROOM
from lpd.train.render.scene import box_corners
from lpd.train.render.styles import BLACK, WHITE, Text


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([("AB-12*3", (0, 0.3, 1, 0.8)), ("Ohio", (0, 0, 1, 0.2))], "AB123"),
        ([("456", (0, 0.5, 1, 0.9)), ("CD", (0.6, 0.1, 1, 0.4)), ("AB", (0, 0.12, 0.4, 0.4))], "ABCD\n456"),
        ([("&", (0, 0, 0.3, 1)), ("AB12", (0.3, 0.3, 1, 0.7))], "AB12"),
        ([("京A 123", (0, 0, 1, 1))], "A123"),
        ([("12가 3456", (0, 0, 1, 1))], "12?3456"),
        ([("AB", (0, 0, 1, 0.28)), ("123", (0, 0.4, 1, 0.9))], None),
    ],
)
def test_the_target_is_the_large_characters(texts, expected):
    assert text_of(Style("free", 2, WHITE, BLACK, tuple(Text(*text) for text in texts))) == expected


@pytest.mark.parametrize("seed", range(8))
def test_dies_strike_every_character_at_full_height_and_unlike_the_others(seed):
    masks = list(map(random_dies(np.random.default_rng(seed)), CLASSES[1:-2].replace("O", "").replace("I", "")))
    for mask in masks:
        inked = np.flatnonzero(mask.any(1)) - HEADROOM
        assert inked[0] <= 1
        assert inked[-1] >= CAPITAL - 2
    assert len({mask.tobytes() for mask in masks}) == 34


@pytest.mark.parametrize("light", [False, True])
def test_a_real_tile_is_turned_dark_on_light(light):
    picture, corners = car(one_row("AB 123 CE"))
    pixels = np.array(Image.fromarray(picture).convert("L"))
    assert np.array_equal(dark_on_light(Tile(~pixels if light else pixels, corners, "AB123CE")).pixels, pixels)


@pytest.mark.parametrize(("chance", "expected"), [(0.99, "L1156PZ"), (0.6, None)])
def test_transcribing_reads_a_row_from_rim_to_rim_and_leaves_out_a_date(chance, expected):
    def read(rows):
        assert [(row[0, 0] < 16, row[1, 0] > 16 + 192) for row in rows] == [(True, True)] * 2
        words = [SimpleNamespace(confs=[chance] + [0.99] * 8), SimpleNamespace(confs=[0.99] * 5)]
        return SimpleNamespace(txts=["L 1156 PZ", "01.28"], word_results=words)

    found = np.array([box_corners(box) for box in [(90, 54, 150, 76), (60, 20, 140, 48), (160, 20, 200, 48)]])
    ocr = Mock(return_value=SimpleNamespace(boxes=found), crop_text_regions=lambda _, rows: rows, recognize_txt=read)
    assert transcribe(ocr, np.zeros((60, 140, 3), np.uint8), box_corners((10, 10, 130, 50))) == expected


@pytest.mark.parametrize(("wider", "expected"), [("AB123C0", "AB123CO"), ("AB123COI", None), (None, None)])
def test_a_transcription_needs_a_wider_crop_to_agree(monkeypatch, wider, expected):
    texts = {120: "AB123CO", 134: wider}
    monkeypatch.setattr(
        "lpd.train.reader.transcribe._read", lambda _o, _p, corners: texts[round(np.ptp(corners[:, 0]))]
    )
    assert transcribe(None, None, box_corners((10, 10, 130, 50))) == expected


def test_the_loss_and_its_gradient_are_those_of_a_sum_over_paths():
    logits = torch.randn(1, 2, 2, len(CLASSES), generator=torch.manual_seed(0), requires_grad=True)
    chances = logits.softmax(3).flatten(0, 2)
    blank, letter = (
        chances[:, CLASSES.index(name)] + worth * chances[:, -1] for name, worth in (("_", 0.3), ("K", 0.25))
    )
    paths = [(0,), (1,), (0, 1), (2,), (3,), (2, 3)]  # a run of K within one row
    expected = -sum(torch.stack([(letter if i in path else blank)[i] for i in range(4)]).prod() for path in paths).log()
    loss = text_losses(logits.log_softmax(3), ["K"], [True])[0]
    assert loss.item() == pytest.approx(expected.item(), abs=1e-4)
    assert torch.allclose(torch.autograd.grad(loss, logits)[0], torch.autograd.grad(expected, logits)[0], atol=1e-4)


def test_an_obstacle_is_taught_as_one_only_if_it_hides_characters():
    rng, tile = (
        np.random.default_rng(0),
        Tile(np.full((80, 200), 200, np.uint8), box_corners((40, 20, 160, 60)), "AB12"),
    )
    tile.pixels[27:53, 46:154:4] = 20
    behind = backdrops(rng, [])
    spoilt = [obstructed(rng, tile, behind) for _ in range(400)]
    assert {each.sight for each in spoilt} == set(Sight)
    for each in (each for each in spoilt if each.pixels.shape == tile.pixels.shape):
        is_touched = np.abs(each.pixels.astype(int) - tile.pixels)[27:53, 46:154].mean() > 1.5
        assert is_touched == (each.sight is not Sight.WHOLE)


@pytest.fixture
def light_plate():
    picture, corners = car(one_row("AB 723 CE"))
    return Tile(~np.array(Image.fromarray(picture).convert("L")), corners, "AB723CE", real=True)


def test_a_resumed_training_remembers_which_plates_to_invert(monkeypatch, tmp_path, light_plate):
    def stop_after_two_rounds(message):
        if message.startswith("step 2 "):
            raise KeyboardInterrupt

    def weights(folder):
        network, behind = read_network(read_model("reader")), backdrops(np.random.default_rng(0), [])
        real = [light_plate, light_plate._replace(pixels=~light_plate.pixels)]
        learning.learn(Job((), (), tmp_path / folder), network, real, behind, 3, 1e-5)
        return network.head.weight

    for name, value in ("_STEPS", 1), ("_CHECKING_STEP", 0):
        monkeypatch.setattr(learning, name, value)
    whole = weights("whole")
    monkeypatch.setattr(learning, "say", stop_after_two_rounds)
    with pytest.raises(KeyboardInterrupt):
        weights("resumed")
    assert Job((), (), tmp_path / "resumed").restore("learning")["light"].tolist() == [True, False]
    assert torch.equal(weights("resumed"), whole)


def test_rare_characters_are_drawn_more_often_and_repeated_vehicles_less(light_plate):
    real = [light_plate._replace(text=text) for text in ("112", "121", "211", "11Q", *("122",) * 4)]
    drawn = Counter(tile.text for tile in lessons._drawn(np.random.default_rng(0), real, 20000))
    common, rare, repeated = 2 / 12 + 1 / 11, 2 / 12 + 1, 4 * (1 / 12 + 2 / 11) / 2
    assert drawn["11Q"] / drawn["112"] == pytest.approx(rare / common, rel=0.1)
    assert drawn["122"] / drawn["112"] == pytest.approx(repeated / common, rel=0.1)


@torch.no_grad()
def test_a_reader_of_another_size_can_be_adapted():
    torch.manual_seed(0)
    network = Network(Lens(112, 40, (0.5625, 0.625)), (16, 32, 32, 64, 64, 96, 128)).eval()
    crops = np.random.default_rng(0).integers(0, 128, (4, 40, 112), np.uint8)
    again = read_network(reader_file(network_record(network, crops), (0, 0, 0), 0.5))
    assert again.lens == network.lens
    assert torch.allclose(again(crops)[0], network(crops)[0], atol=0.02)


@torch.no_grad()
def test_the_core_agrees_with_pytorch():
    rng = np.random.default_rng(0)
    behind = backdrops(rng, [])
    tiles = [rendered_tile(rng, behind) for _ in range(60)]
    network = read_network(read_model("reader")).eval()
    crops = crops_of(tiles, poses_of(tiles) * [[1], [1.1], [0.88]], network.lens)  # the core's first look
    # With this bias every first look is certain, so the core takes no other.
    reader = Reader(reader_file(network_record(network, crops), (50, 0, 0), 0)).new_workspace().core
    rows, doubts = network(crops)
    for letter, digit in ("O0", "I1"):
        rows[..., CLASSES.index(digit)] = rows[..., CLASSES.index(digit)].logaddexp(rows[..., CLASSES.index(letter)])
        rows[..., CLASSES.index(letter)] = -50
    texts, guess, errors = best_texts(rows), ffi.new("lpd_text_guess *"), []
    chances = text_losses(rows, texts, [False] * len(texts)).neg().exp()
    for tile, text, chance, doubt in zip(tiles, texts, chances, doubts):
        image, _owner = image_view(tile.pixels, None, None, None, None)
        assert lib.lpd_text_study(reader, image, tile.corners.tolist(), guess) == lib.LPD_OK
        if chance > 0.6 and doubt < -0.5 and len(text) > 2 and text.isalnum() and ffi.string(guess.characters):
            assert text_key(ffi.string(guess.characters).decode()) == text
            errors.append((1 / (1 + np.exp(-guess.spelling)) - float(chance), guess.doubt - float(doubt)))
    assert len(errors) > 25
    assert (np.abs(errors).mean(0) < (0.03, 0.2)).all()


@pytest.fixture
def site(tmp_path):
    picture, (corners,) = demo_scene(np.random.default_rng(0))
    (tmp_path / "site").mkdir()
    Image.fromarray(picture).save(tmp_path / "site/car.png")
    text = lpd.detect(picture, read=True)[0].text
    label = {"image_id": 1, "segmentation": [corners.ravel().tolist()], "attributes": {"text": text}}
    coco = {"images": [{"id": 1, "file_name": "car.png"}], "annotations": [label]}
    (tmp_path / "site/labels.json").write_text(json.dumps(coco))
    return picture, text


@pytest.mark.parametrize("text", ["GIVEN1", ""])
def test_a_given_text_takes_the_place_of_a_labels_own(python, tmp_path, site, text):
    digest = hashlib.sha256((tmp_path / "site/car.png").read_bytes()).hexdigest()[:10]
    arguments = "-m", "lpd.train.reader.transcribe", "site", "--texts", "texts.csv", "--output", "out"
    (tmp_path / "texts.csv").write_text(f"picture;plate;text\n{digest};0;{text}\n")
    assert "needs the columns picture, plate and text" in python(*arguments).stderr
    (tmp_path / "texts.csv").write_text(f"picture,plate,text\n{digest},1,OTHER\n{digest},0,{text}\n", "utf-8-sig")
    assert python(*arguments).returncode == 0
    assert [label.text for label in read_folder(tmp_path / "out")[0].labels] == [text or None]


def test_a_seed_gives_one_model(python, tmp_path, site):
    for name in "ab":
        result = python("-m", "lpd.train", "site", "--method", "reader", "--effort", 0.0003, "--output", name)
        assert result.returncode == 0, result.stderr
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert lpd.Detector(read=tmp_path / "a").detect(site[0])[0].text is None  # it has learnt nothing, and knows it


def test_adapting_keeps_what_the_reader_knew(python, tmp_path, site):
    arguments = "-m", "lpd.train", "site", "--method", "reader", "--effort", 0.02, "--output", "site.lpd"
    assert "this model locates plates" in python(*arguments, "--from", "cascade").stderr
    assert "now: 100.0% right" in python(*arguments, "--from", "reader").stdout
    assert lpd.Detector(read=tmp_path / "site.lpd").detect(site[0])[0].text == site[1]
