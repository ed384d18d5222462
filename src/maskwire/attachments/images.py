"""Decoding a picture, and encoding it afresh with its covers and without its metadata."""

import math
from collections.abc import Sequence
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont, ImageOps

from maskwire.attachments.content import Area, Cover, UnreadableError
from maskwire.attachments.limits import MOST_MEGAPIXELS

Image.MAX_IMAGE_PIXELS = None  # `check_size` does this, with a message
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
_IN_DOCUMENTS = (*_FORMATS, "TIFF", "BMP")
_GROUND, _INK = "#1f2937", "white"


def check_size(width: int, height: int) -> None:
    if width * height > MOST_MEGAPIXELS * 1_000_000:
        raise UnreadableError(f"the picture has more than {MOST_MEGAPIXELS} megapixels")


def decode(data: bytes) -> Image.Image:
    """The first frame, upright, as bare pixels in RGB or RGBA. Its `format` is that of the file."""
    with Image.open(BytesIO(data), formats=_IN_DOCUMENTS) as file:
        check_size(*file.size)
        upright = ImageOps.exif_transpose(file)
        if upright.mode.startswith("I"):  # sixteen bits of grey, which `convert` would clip to white
            upright = upright.point(lambda shade: shade / 256)
        image = upright.convert("RGBA" if upright.has_transparency_data else "RGB")
        if image.mode == "RGBA":  # what lies under a clear pixel is not seen here, so it must not be sent
            clear = image.getchannel("A").point(lambda alpha: 255 * (alpha == 0))
            image.paste((255, 255, 255, 0), mask=clear)
        image.info, image.format = {}, "JPEG" if file.format == "MPO" else file.format
    return image


def encode(image: Image.Image, format: str | None) -> bytes:
    out = BytesIO()
    image.save(out, format if format in _FORMATS else "PNG", quality=90, compress_level=3)
    return out.getvalue()


def draw(data: bytes, covers: Sequence[Cover]) -> bytes:
    image = decode(data)
    canvas = ImageDraw.Draw(image)
    for cover in covers:
        canvas.polygon(_corners(cover.area), _GROUND)
    for cover in covers:
        if cover.label:
            _write_label(image, cover)
    return encode(image, image.format)


def _corners(area: Area) -> list[tuple[float, float]]:
    cos, sin = math.cos(area.angle), math.sin(area.angle)
    offsets = (
        (across * area.width / 2, down * area.height / 2) for across, down in ((-1, -1), (1, -1), (1, 1), (-1, 1))
    )
    return [(area.x + along * cos - down * sin, area.y + along * sin + down * cos) for along, down in offsets]


def _write_label(image: Image.Image, cover: Cover) -> None:
    area = cover.area
    width, height = max(round(area.width), 1), max(round(area.height), 1)
    font = ImageFont.load_default(max(min(0.75 * height, 32), 9))
    # A label that is longer than its cover is narrowed, which stays legible for longer than a smaller size.
    label = Image.new("L", (max(width, math.ceil(font.getlength(cover.label)) + 2), height))
    ImageDraw.Draw(label).text((label.width / 2, height / 2), cover.label, 255, font, anchor="mm")
    label = label.resize((width, height)).rotate(-math.degrees(area.angle), Image.Resampling.BICUBIC, expand=True)
    image.paste(_INK, (round(area.x - label.width / 2), round(area.y - label.height / 2)), label)
