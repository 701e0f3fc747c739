"""Staged video of a lane: pictures of vehicles, moved in perspective over a real scene and sent through H.264.

The world is measured in plate sizes, about 0.22 m each. The tests and the benchmarks share this.
"""

import contextlib
import functools
import json
import math
from dataclasses import dataclass, field
from fractions import Fraction

import lanes
import numpy as np
from PIL import Image, ImageFilter

import lpd

WIDTH, HEIGHT, FOCUS = 960, 360, 900  # a plate at a distance of 37 has the smallest size, 24 pixels
STOP = 16  # the distance of the barrier
SPRITE = 64  # a plate's size in its vehicle's picture
FOLDERS = ("china-ccpd", "mexico", "colombia", "openimages", "usa", "bangladesh", "indonesia", "romania-dashcam")


@dataclass
class Sprite:
    picture: Image.Image  # grey and alpha
    plates: list  # x, y, width and height; the first is the one that follows a route


def cut_out(picture, box):
    """The part of a picture that the front of a car would fill."""
    x, y, width, height = np.array(box) * (scale := SPRITE / math.sqrt(box[2] * box[3]))
    picture = picture.resize((round(picture.width * scale), round(picture.height * scale))).convert("LA")
    left, top = round(x + width / 2 - 3.8 * SPRITE), round(y - 3.5 * SPRITE)
    return Sprite(picture.crop((left, top, left + 486, top + 352)), [(x - left, y - top, width, height)])


class Cast:
    """Vehicles whose plates the detector finds, and scenes in which it finds none."""

    def __init__(self, folder):
        self.folder, self.detector = folder, lpd.Detector(min_size=16)

    @functools.cache  # noqa: B019
    def labels(self, name):
        coco, boxes = json.loads((self.folder / name / "annotations.json").read_bytes()), {}
        for label in coco["annotations"]:
            boxes.setdefault(label["image_id"], []).append(label["bbox"])
        return [(self.folder / name / image["file_name"], boxes.get(image["id"], [])) for image in coco["images"]]

    def pick(self, rng, name):
        path, boxes = self.labels(name)[rng.integers(len(self.labels(name)))]
        return Image.open(path), boxes

    def vehicle(self, rng, country):
        while True:
            picture, boxes = self.pick(rng, FOLDERS[country % len(FOLDERS)])
            if len(boxes) == 1 and boxes[0][2] * boxes[0][3] >= 36**2:
                sprite = cut_out(picture.convert("L"), boxes[0])
                if self.is_clear(sprite):
                    return sprite

    def is_clear(self, sprite):
        """Whether its plates, and nothing else, are found at its own size and at half of it."""
        for shrink in (1, 2):
            found = self.detector.detect(sprite.picture.getchannel(0).reduce(shrink))
            hits = [sum(lanes.shows(plate, np.divide(box, shrink)) for plate in found) for box in sprite.plates]
            if hits != [1] * len(found):
                return False
        return True

    def scenery(self, rng):
        while True:
            picture = self.pick(rng, "no-plates")[0].convert("L").resize((WIDTH, HEIGHT))
            if not lpd.detect(picture, threshold=self.detector.threshold / 2):
                return picture


def drive(distance, *legs):
    """The distance through time, from legs of (seconds, speed at its end). The first gives the start and its speed."""
    ends = np.cumsum([seconds for seconds, _ in legs])
    times = np.arange(ends[0], ends[-1], 0.01)
    return times, distance + np.cumsum(np.interp(times, ends, [speed for _, speed in legs])) * 0.01


def stopping(start, wait):
    """Brakes from a distance of 52 to the barrier, waits, and drives on past the camera."""
    return drive(STOP + 36, (start, -18), (1, -18), (2, 0), (wait, 0), (1.8, -11))


@dataclass
class Scene:
    rng: np.random.Generator
    cast: Cast
    rate: float = 10
    kbit: int = 600
    seconds: float = 0
    damaged: float = 0  # the share of packets
    vehicles: list = field(default_factory=list)  # each is a sprite, a route, and its lane's offset
    effects: list = field(default_factory=list)  # each takes a picture and the time, and gives a picture
    bump: tuple = (math.inf, 0, 0)  # when the camera is knocked, and how many pixels across and down

    def __post_init__(self):
        rng = self.rng
        self.background, self.country = self.cast.scenery(rng), rng.integers(len(FOLDERS))
        self.slope, self.shutter = rng.uniform(-0.4, 0.4), rng.uniform(0.002, 0.012)
        self.light, self.noise = rng.uniform(0, 0.3), rng.uniform(1, 4)

    def add(self, route, side=0.0, sprite=None):
        sprite = sprite or self.cast.vehicle(self.rng, self.country)
        self.vehicles.append((sprite, route, side + self.rng.uniform(-0.3, 0.3)))
        self.seconds = max(self.seconds, route[0][-1] + 0.5)
        return sprite

    def project(self, route, side, time):
        """The plate's centre and size in pixels."""
        size = FOCUS / (distance := max(np.interp(time, *route), 7))
        shift = np.array(self.bump[1:]) * np.clip((time - self.bump[0]) / 0.1, 0, 1)
        return np.array([WIDTH / 2 + (side + self.slope * (distance - STOP)) * size, 5 * size - 30]) + shift, size

    def draw(self, picture, sprite, route, side, time):
        """A nearer vehicle is seen more from the side and from above, and in another light. Returns its plates."""
        (centre, size), (later, _) = (self.project(route, side, t) for t in (time, time + self.shutter))
        turn = np.clip(centre[0] / WIDTH - 0.5, -0.5, 0.5) + np.clip(self.slope, -0.3, 0.3) * min(size / 60, 1.3)
        scale = size / SPRITE * np.array([math.cos(turn), 1.05 - size / 400])
        small = sprite.picture.resize(np.ceil(sprite.picture.size * scale).astype(int), Image.Resampling.BILINEAR)
        forward = np.array([[1, 0], [turn * size / 250, 1]]) * scale
        anchor = np.add(sprite.plates[0][:2], np.divide(sprite.plates[0][2:], 2))
        corner = np.floor(centre - forward @ anchor - (0, 40)).astype(int)
        back = np.linalg.inv(forward) * np.divide(small.size, sprite.picture.size)[:, None]
        affine = np.c_[back, back @ (corner - centre + forward @ anchor)].ravel()
        layer = small.transform((small.width, small.height + 80), Image.Transform.AFFINE, affine, 2)
        grey, alpha = layer.filter(ImageFilter.BoxBlur(tuple(abs(later - centre) / 2))).split()
        gain = 1 + self.light * math.sin(FOCUS / size / 3)
        picture.paste(grey.point(lambda level: level * gain), tuple(corner), alpha)
        return [(*(centre + forward @ (box[:2] - anchor)), *(box[2:] * scale)) for box in np.array(sprite.plates)]

    def picture(self, time):
        shift = self.bump[1:] if time > self.bump[0] else (0, 0)
        picture = self.background.rotate(0, translate=shift, fillcolor=90)
        boxes = [[None] * len(sprite.plates) for sprite, *_ in self.vehicles]
        present = [
            (np.interp(time, *v[1]), i) for i, v in enumerate(self.vehicles) if v[1][0][0] <= time <= v[1][0][-1]
        ]
        for _, index in sorted(present, reverse=True):
            boxes[index] = self.draw(picture, *self.vehicles[index], time)
        pixels = np.array(picture)
        for effect in self.effects:
            pixels = effect(pixels, time)
        return pixels, [box for some in boxes for box in some]

    def film(self):
        """The clip as a camera's viewer gets it: for each frame its time, its luma and each plate's box or None."""
        import av

        encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
        encoder.width, encoder.height, encoder.pix_fmt, encoder.bit_rate = WIDTH, HEIGHT, "yuv420p", self.kbit * 1000
        encoder.time_base, encoder.framerate = 1 / Fraction(self.rate), Fraction(self.rate)
        encoder.gop_size, encoder.thread_count, decoder.thread_count = round(self.rate), 1, 1
        encoder.options = {"preset": "superfast", "tune": "zerolatency"}
        grain = self.rng.normal(0, self.noise, (2 * HEIGHT, WIDTH)).round().astype(np.int16)
        planes, frames = np.full((HEIGHT * 3 // 2, WIDTH), 128, np.uint8), []
        for index in range(round(self.seconds * self.rate)):
            pixels, boxes = self.picture(index / self.rate)
            planes[:HEIGHT] = (pixels + grain[self.rng.integers(HEIGHT) :][:HEIGHT]).clip(0, 255)
            frame = av.VideoFrame.from_ndarray(planes, "yuv420p")
            frame.pts = index
            data = bytearray(b"".join(map(bytes, encoder.encode(frame))))
            if index and self.rng.random() < self.damaged:
                at = self.rng.integers(len(data) // 4, len(data))
                data[at : at + 8] = self.rng.bytes(8)
            with contextlib.suppress(av.InvalidDataError):
                frames += [
                    (index / self.rate, f.to_ndarray()[:HEIGHT].copy(), boxes) for f in decoder.decode(av.Packet(data))
                ]
        return frames


def cover(scene, width, times, places):
    """Something upright and patterned, whose middle passes through `places` across the frame."""
    pattern = np.asarray(scene.cast.scenery(scene.rng).crop((0, 0, width // 4, HEIGHT // 2)).resize((width, HEIGHT)))

    def effect(pixels, time):
        left = round(np.interp(time, times, places)) - width // 2
        part = pixels[:, max(left, 0) : max(left + width, 0)]
        part[...] = pattern[:, max(-left, 0) :][:, : part.shape[1]]
        return pixels

    scene.effects.append(effect)


def pull_away(scene):
    scene.rate, way = int(scene.rng.integers(2, 6)), scene.rng.choice([-1, 1, 1])
    scene.add(drive(STOP + 3, (0, 0), (2, 0), (6, way * scene.rng.uniform(6, 20))))


def recede(scene):
    scene.kbit = 150
    scene.add(drive(24, (0, 0), (1, 0), (1, 5), (scene.rng.uniform(7, 9), 5)))


def approach(scene):
    scene.kbit = 150
    scene.add(drive(62, (0.5, -5), (7, -5), (2, 0), (1, 0)))


def queue(scene):
    """Each waits behind the last, and moves up to the same spot."""
    scene.add(drive(STOP, (0, 0), (1.5, 0), (1.8, -11)))
    for start in (0, 4):
        scene.add(drive(STOP + 18, (start, 0), (2, 0), (1.5, -12), (1.5, 0), (0.5, 0), (1.8, -11)))


def passer_by(scene):
    """Someone crosses before a waiting car, and may pause before all of its plate or a half."""
    pause, walk = scene.rng.choice([0, 2, 7]), scene.rng.uniform(1, 2.5)
    scene.add(stopping(0.3, 2 * walk + pause))
    middle = WIDTH / 2 + scene.rng.choice([0, 70, -70])
    cover(scene, 140, 3.3 + np.cumsum([0, walk, pause, walk]), (-80, middle, middle, WIDTH + 80))


def lorry_crosses(scene):
    pause = scene.rng.uniform(0, 6)
    scene.add(stopping(0.3, 3.5 + pause))
    cover(scene, 800, 3.8 + np.cumsum([0, 1, pause, 1]), (-400, WIDTH / 2, WIDTH / 2, WIDTH + 400))


def pillar(scene):
    """The plate passes behind it."""
    scene.slope, speed = scene.rng.choice([-1, 1]), scene.rng.uniform(3, 8)
    scene.add(drive(34, (0.5, -speed), (22 / speed, -speed)), -6 * scene.slope)
    cover(scene, 110, [0], [WIDTH / 2])


def barrier(scene):
    """A striped arm rises slowly over the plate."""
    scene.add(stopping(0.3, 4))
    stripes = np.where(np.arange(WIDTH) // 90 % 2, 235, 70)

    def effect(pixels, time):
        pixels[round(np.interp(time, (3.5, 7), (300, 170))) :][:30] = stripes
        return pixels

    scene.effects.append(effect)


def headlights(scene):
    scene.add(stopping(0.3, 4))
    sweep = lanes.night(5.2)
    scene.effects.append(lambda pixels, time: sweep(pixels, time) or pixels)


def infrared(scene):
    """The picture goes black, comes back out of focus, and stays in other tones."""
    scene.add(stopping(0.3, 4))
    tones = (255 * np.linspace(0, 1, 256) ** scene.rng.choice([0.4, 2])).astype(np.uint8)

    def effect(pixels, time):
        if 4.5 < time < 5.2:
            return np.asarray(Image.fromarray(tones[pixels]).filter(ImageFilter.BoxBlur(5)))
        return pixels if time < 4 else tones[pixels] if time > 4.5 else pixels // 32

    scene.effects.append(effect)


def bump(scene):
    scene.add(stopping(0.3, 2))
    scene.bump = (scene.rng.uniform(2, 4.5), int(scene.rng.integers(-250, 250)), int(scene.rng.integers(-80, 40)))


def damage(scene):
    scene.damaged = 0.15
    scene.add(stopping(0.3, 2))


def traffic(scene):
    """Small plates at 30 to 50 km/h, in two lanes."""
    scene.rate, scene.slope, scene.shutter = 5, scene.rng.uniform(-0.15, 0.15), 0.001
    for index in range(4):
        speed = scene.rng.uniform(38, 62)
        scene.add(drive(70, (0.5 + 0.7 * index, -speed), (63 / speed, -speed)), 8.4 * (index % 2 - 0.5))


def crossing(scene):
    """Small plates that cross the frame at up to seven of their sizes a frame."""
    scene.rate, scene.slope, scene.shutter = 5, 6, 0.001
    for index in range(3):
        speed = scene.rng.uniform(3, 6)
        scene.add(drive(33, (0.5 + 1.5 * index, -speed), (7 / speed, -speed)), -84)


def fast(scene):
    scene.rate, scene.shutter = 25, 0.002
    for index in range(2):
        scene.add(drive(60, (0.3 + 0.8 * index, -45), (1.2, -45)))


def with_second_plate(scene):
    """A vehicle with another's plate above its own."""
    sprite, other = (scene.cast.vehicle(scene.rng, scene.country) for _ in range(2))
    x, y, width, height = map(float, other.plates[0])
    left, top = round(x + scene.rng.uniform(-90, 90)), round(y - 2.2 * SPRITE)
    picture = sprite.picture.copy()
    picture.paste(other.picture.crop((x - 20, y - 16, x + width + 20, y + height + 16)), (left - 20, top - 16))
    both = Sprite(picture, [*sprite.plates, (left, top, width, height)])
    return (sprite, both) if scene.cast.is_clear(both) else with_second_plate(scene)


def two_plates(scene):
    scene.add(stopping(0.3, 1), sprite=with_second_plate(scene)[1])


def badge(scene):
    """For 0.3 s, something on the vehicle looks just like a plate."""
    plain, marked = with_second_plate(scene)
    scene.add(stopping(0.3, 1), sprite=plain)
    start, (_, *way) = scene.rng.uniform(2.2, 4), scene.vehicles[0]

    def effect(pixels, time):
        picture = Image.fromarray(pixels)
        if start < time < start + 0.3:
            scene.draw(picture, marked, *way, time)
        return np.asarray(picture)

    scene.effects.append(effect)


SCENES = {
    script.__name__: script
    for script in (
        *(pull_away, recede, approach, queue, passer_by, lorry_crosses, pillar, barrier, headlights, infrared),
        *(bump, damage, traffic, crossing, fast, two_plates, badge),
    )
}


def film(name, seed, cast):
    scene = Scene(np.random.default_rng([seed, *name.encode()]), cast)
    SCENES[name](scene)
    return scene.film()


def variations(frames):
    """The clip as cameras and networks change it."""
    times, order = np.array([frame[0] for frame in frames]), np.arange(len(frames))
    step, stalled = round(0.2 / np.diff(times).min()), (times % 2 > 0.7) & (times % 2 < 1.1)

    def showing(indices):
        return [(time, *frames[index][1:]) for time, index in zip(times, indices)]

    changed = {
        "as it is": frames,
        "backwards": showing(order[::-1]),
        "half the pace": [(2 * time, *rest) for time, *rest in frames],
        "freezes": showing(np.maximum.accumulate(np.where(stalled, 0, order))),
        "jumps": [frame for frame, lost in zip(frames, stalled) if not lost],
    }
    if step > 1:
        changed.update({"5 frames a second": frames[::step], "repeats": showing(order // step * step)})
    return changed


def entries(frames, detector=None):
    """The times of each plate's `enter`s, and the number that were no plate's."""
    tracker, times, false = lpd.Tracker(detector), [[] for _ in frames[0][2]], 0
    for time, pixels, boxes in frames:
        for event in tracker.update(pixels, time):
            if event.kind == "enter":
                owners = [own for own, box in zip(times, boxes) if lanes.shows(event.plate, box)]
                false += not owners
                for own in owners[-1:]:
                    own.append(time)
    return times, false


def sightings(frames, detector):
    """For each picture, by its id, whether a full search finds each plate."""
    found = ((pixels, detector.detect(pixels), boxes) for _, pixels, boxes in frames)
    return {id(pixels): [any(lanes.shows(p, box) for p in plates) for box in boxes] for pixels, plates, boxes in found}


def findable(frames, seen):
    """For each plate, the time of the first of three frames running in which it is found, or None."""
    new = [frame for frame, last in zip(frames, [(0, None), *frames]) if frame[1] is not last[1]]
    found = np.array([seen[id(pixels)] for _, pixels, _ in new])
    return [new[run.argmax()][0] if run.any() else None for run in (found[:-2] & found[1:-1] & found[2:]).T]


def is_right(times, false, starts):
    """One passage for each findable plate, at most one for any other, and none for anything else."""
    return not false and all((start is not None) <= len(own) <= 1 for own, start in zip(times, starts))
