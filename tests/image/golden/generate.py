"""Writes expected.json. Needs numpy, pillow and opencv-python-headless. Format the result."""

import base64
import hashlib
import io
import json
from pathlib import Path

import cv2
import numpy as np
import PIL
from PIL import Image, ImageOps

FILTERS = {
    "nearest": Image.Resampling.NEAREST,
    "bilinear": Image.Resampling.BILINEAR,
    "bicubic": Image.Resampling.BICUBIC,
}
RESIZES = [
    (640, 480, 224, 224),
    (37, 23, 100, 61),
    (300, 20, 7, 50),
    (50, 50, 50, 21),
    (1, 1, 3, 2),
    (90, 60, 1, 1),
]


def noise(width: int, height: int, mode: str = "RGB") -> Image.Image:
    """The same bytes as `noise` in ../support.mjs."""
    data = hashlib.shake_128(b"firecrest").digest(width * height * len(mode))
    return Image.frombytes(mode, (width, height), data)


def case(source: Image.Image, options: dict[str, object], result: bytes) -> dict[str, object]:
    digest = hashlib.sha256(result).hexdigest()[:16]
    return {"source": [*source.size, len(source.mode)], "options": options, "digest": digest}


def bytes_case(source: Image.Image, result: Image.Image, **options: object) -> dict[str, object]:
    size = {"width": result.width, "height": result.height}
    return case(source, {**size, **options, "dtype": "uint8", "layout": "nhwc"}, result.tobytes())


def center_crop(image: Image.Image, short_side: int, side: int) -> Image.Image:
    """The arithmetic of torchvision's Resize and CenterCrop."""
    width, height = (int(short_side * each / min(image.size)) for each in image.size)
    left, top = round((width - side) / 2), round((height - side) / 2)
    return image.resize((width, height), FILTERS["bilinear"]).crop((left, top, left + side, top + side))


def letterbox(image: Image.Image, side: int) -> Image.Image:
    width, height = (round(each * side / max(image.size)) for each in image.size)
    result = Image.new("RGB", (side, side), (114, 114, 114))
    result.paste(
        image.resize((width, height), FILTERS["bilinear"]), ((side - width) // 2, (side - height) // 2)
    )
    return result


def pillow_cases() -> list[dict[str, object]]:
    cases = []
    for from_width, from_height, width, height in RESIZES:
        source = noise(from_width, from_height)
        for name, resampling in FILTERS.items():
            cases.append(bytes_case(source, source.resize((width, height), resampling), filter=name))
    for source in (noise(500, 375), noise(333, 500), noise(640, 427)):
        cases.append(bytes_case(source, center_crop(source, 256, 224), shortSide=256))
        cases.append(bytes_case(source, center_crop(source, 224, 224), fit="crop"))
        cases.append(bytes_case(source, letterbox(source, 320), fit="letterbox", padding=114))

    source, region = noise(80, 60), (10.4, 5.5, 70.6, 44.5)
    cases.append(bytes_case(source, source.crop(region).resize((16, 16), FILTERS["bilinear"]), region=region))
    cases.append(
        bytes_case(source, source.resize((28, 28), FILTERS["bilinear"]).convert("L"), channels="gray")
    )
    gray = noise(80, 60, "L")
    cases.append(bytes_case(gray, gray.convert("RGB").resize((28, 28), FILTERS["bilinear"])))
    clear = noise(80, 60, "RGBA")
    blended = Image.new("RGB", clear.size, (255, 255, 255))
    blended.paste(clear, mask=clear)
    cases.append(bytes_case(clear, blended.resize((28, 28), FILTERS["bilinear"])))

    source, mean, std = noise(500, 375), [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
    scaled = np.asarray(center_crop(source, 256, 224), np.float32) / np.float32(255)
    normalized = (scaled - np.array(mean, np.float32)) / np.array(std, np.float32)
    options = {"shortSide": 256, "width": 224, "height": 224, "mean": mean, "std": std}
    return [*cases, case(source, options, normalized.transpose(2, 0, 1).tobytes())]


def opencv_cases() -> list[dict[str, object]]:
    cases: list[dict[str, object]] = []
    for source in (noise(64, 48), noise(4, 3)):
        for name, interpolation in {"bilinear": cv2.INTER_LINEAR, "bicubic": cv2.INTER_CUBIC}.items():
            # In the middle of the range, where a cubic's overshoot is not clamped between the passes.
            result = cv2.resize(np.asarray(source) // 2 + 64, (9, 7), interpolation=interpolation)
            options = {"width": 9, "height": 7, "filter": name}
            cases.append({"source": [*source.size, 3], "options": options, "bytes": encode(result.tobytes())})
    return cases


def turned_jpeg() -> dict[str, object]:
    """Stored as 32 by 16, with an EXIF orientation that makes it 16 by 32."""
    image = Image.new("L", (32, 16), 255)
    image.paste(0, (0, 0, 16, 16))
    exif = Image.Exif()
    exif[0x0112] = 6
    file = io.BytesIO()
    image.save(file, "JPEG", exif=exif, quality=100, optimize=True)
    upright = ImageOps.exif_transpose(Image.open(file))
    return {"file": encode(file.getvalue()), "column": np.asarray(upright)[:, 0].tolist()}


def encode(data: bytes) -> str:
    return base64.b64encode(data).decode()


if __name__ == "__main__":
    expected = {
        "versions": {"pillow": PIL.__version__, "opencv": cv2.__version__},
        "pillow": pillow_cases(),
        "opencv": opencv_cases(),
        "turnedJpeg": turned_jpeg(),
    }
    Path(__file__).with_name("expected.json").write_text(json.dumps(expected) + "\n")
