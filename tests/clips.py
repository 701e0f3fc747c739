"""Small videos of a car that drives by, for the tests of files and of cameras."""

import io
from fractions import Fraction

import av
import numpy as np
from PIL import Image

RATE, SECONDS_A_CAR = 10, 5


def traffic(scene, cars):
    """The picture's car crosses an empty, noisy frame in two seconds, once every SECONDS_A_CAR."""
    height, width = scene.shape[:2]
    strip = np.pad(scene, ((0, 0), (width, width), (0, 0)), constant_values=100)
    noise = np.random.default_rng(0).integers(0, 8, (height + 997, width, 1), np.uint8)
    for number in range(cars * RATE * SECONDS_A_CAR):
        left = min(max(number % (RATE * SECONDS_A_CAR) - 2, 0) * width // 14, 2 * width)
        yield np.minimum(strip[:, left : left + width], 247) + noise[number % 997 :][:height]


def write(path, frames, times=None, codec="libx264", options=(), **container):
    """RGB frames as a video, with a key frame each second."""
    with av.open(str(path), "w", **container) as output:
        stream = output.add_stream(
            codec, RATE, options={"preset": "ultrafast", "crf": "20", "g": "10", **dict(options)}
        )
        stream.pix_fmt, stream.codec_context.time_base = (
            "yuvj420p" if codec == "mjpeg" else "yuv420p",
            Fraction(1, RATE),
        )
        for number, pixels in enumerate(frames):
            if not number:
                stream.height, stream.width = pixels.shape[:2]
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            frame.pts, frame.time_base = round(times[number] * RATE) if times else number, Fraction(1, RATE)
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return path


def jpeg(pixels):
    data = io.BytesIO()
    Image.fromarray(pixels).save(data, "JPEG", quality=90)
    return data.getvalue()
