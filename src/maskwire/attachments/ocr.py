"""Finding and reading lines of text with the two PP-OCR models that the rapidocr package ships.

They are run directly, one line at a time. That gives each character's position, and a result that depends on nothing
but the line's own pixels, so a screenshot that repeats an earlier one is mostly read from memory.
"""

import math
import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from hashlib import sha256
from importlib.metadata import distribution
from itertools import pairwise
from threading import Lock
from typing import Any, NamedTuple

import cv2
import msgspec
import numpy as np
import onnxruntime
from cachetools import LRUCache
from numpy.typing import NDArray

from maskwire.attachments.content import Area

cv2.setNumThreads(1)

Pixels = NDArray[Any]  # rows, columns, and blue, green, red

_SHORTER_SIDE = 864  # lines are looked for at no more than this size
_SMALL = 480  # a picture whose longer side is below this is enlarged
_TILE, _TILE_OVERLAP, _STRIDE = 1920, 64, 32
_IS_TEXT, _IS_LINE = 0.3, 0.45
_MARGIN = 1.6  # the model marks the core of a line, which is grown by this times its area over its perimeter
_LEVEL = math.radians(1)
_LINE_HEIGHT, _WIDEST = 48, 12_000
_SURE = 0.85
_MOST_THREADS = 4
_IN_FOURS = re.compile(r"(?<![0-9])(?:[0-9]{4} ?){3}[0-9]{4}(?![0-9])")


class Reading(NamedTuple):
    text: str
    # How far along the line each character begins, and where the last ends, from 0 to 1.
    edges: list[float]
    confidence: float


class ReadLine(NamedTuple):
    area: Area
    reading: Reading


def _model(name: str) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a thread for each line wastes less than several on one
    path = distribution("rapidocr").locate_file(f"rapidocr/models/PP-OCRv6_{name}_small.onnx")
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


def _run(model: Any, pixels: Pixels) -> Pixels:
    result: Pixels = model.run(None, {"x": pixels.transpose(2, 0, 1)[None].astype(np.float32) / 127.5 - 1})[0][0]
    return result


class Engine:
    def __init__(self) -> None:
        self._finder, self._reader = _model("det"), _model("rec")
        self._alphabet = ["", *self._reader.get_modelmeta().custom_metadata_map["character"].split("\n"), " "]
        self._seen: LRUCache[bytes, Reading] = LRUCache(5000)
        self._seen_lock = Lock()
        self._threads = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))

    def lines(self, pixels: Pixels) -> Iterator[ReadLine]:
        return self._threads.map(partial(self._read_either_way_up, pixels), self._areas(pixels))

    def _read_either_way_up(self, pixels: Pixels, area: Area) -> ReadLine:
        line = ReadLine(area, self._read(pixels, area))
        if line.reading.confidence >= _SURE or area.width <= 2 * area.height:
            return line
        turned = msgspec.structs.replace(area, angle=area.angle + math.pi)
        other = ReadLine(turned, self._read(pixels, turned))
        return other if other.reading.confidence >= _SURE else line

    def _likelihood_of_text(self, pixels: Pixels) -> Pixels:
        """For each pixel. A long picture is looked at a tile at a time, which bounds the memory."""
        height, width = pixels.shape[:2]
        likelihood, step = np.zeros((height, width), np.float32), _TILE - _TILE_OVERLAP
        for top in range(0, max(height - _TILE_OVERLAP, 1), step):
            for left in range(0, max(width - _TILE_OVERLAP, 1), step):
                tile = np.s_[top : top + _TILE, left : left + _TILE]
                likelihood[tile] = np.maximum(likelihood[tile], _run(self._finder, pixels[tile])[0])
        return likelihood

    def _areas(self, pixels: Pixels) -> Iterator[Area]:
        height, width = pixels.shape[:2]
        scale = 2.0 if max(height, width) < _SMALL else min(1.0, _SHORTER_SIDE / min(height, width))
        small = cv2.resize(
            pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        )
        below, right = (-side % _STRIDE for side in small.shape[:2])
        likelihood = self._likelihood_of_text(cv2.copyMakeBorder(small, 0, below, 0, right, cv2.BORDER_REPLICATE))
        marked = cv2.dilate((likelihood > _IS_TEXT).astype(np.uint8), np.ones((2, 2), np.uint8))
        for outline in cv2.findContours(marked, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            left, top, across, down = cv2.boundingRect(outline)
            box = np.s_[top : top + down, left : left + across]
            if min(across, down) >= 3 and likelihood[box][marked[box] > 0].mean() > _IS_LINE:
                core = _rectangle_around(outline)
                margin = _MARGIN * core.width * core.height / (core.width + core.height)
                measures = (core.x, core.y, core.width + margin, core.height + margin)
                x, y, length, thickness = (max(round(measure / scale), 1) for measure in measures)
                yield Area(x, y, length, thickness, core.angle)

    def _read(self, pixels: Pixels, area: Area) -> Reading:
        width = min(max(round(area.width * _LINE_HEIGHT / area.height), 16), _WIDEST)
        along, across = area.width / width, area.height / _LINE_HEIGHT
        cos, sin = math.cos(area.angle), math.sin(area.angle)
        turn = np.array([[cos * along, -sin * across], [sin * along, cos * across]])
        origin = np.array([area.x, area.y]) - turn @ np.array([width / 2, _LINE_HEIGHT / 2])
        flags, matrix = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP, np.column_stack([turn, origin])
        strip = cv2.warpAffine(pixels, matrix, (width, _LINE_HEIGHT), flags=flags, borderMode=cv2.BORDER_REPLICATE)
        key = sha256(strip.tobytes()).digest()
        with self._seen_lock:
            reading = self._seen.get(key)
        reading = reading or self._decode(_run(self._reader, strip))
        with self._seen_lock:
            self._seen[key] = reading
        return reading

    def _decode(self, scores: Pixels) -> Reading:
        """The model names a letter or none for each narrow column, and repeats a letter that spans several."""
        best = scores.argmax(axis=1)
        columns = np.flatnonzero((best != 0) & (best != np.concatenate([[0], best[:-1]])))
        if not len(columns):
            return Reading("", [], 0.0)
        columns = np.delete(columns, _stray_spaces(self._spelled(best[columns])))
        centres = ((columns + 0.5) / len(best)).tolist()
        edges = [0.0, *((left + right) / 2 for left, right in pairwise(centres)), 1.0]
        return Reading(self._spelled(best[columns]), edges, float(scores[columns, best[columns]].mean()))

    def _spelled(self, letters: Pixels) -> str:
        return "".join(self._alphabet[letter][:1] for letter in letters)


def _stray_spaces(text: str) -> list[int]:
    """Where the model lost some of the spaces in a number that is written in fours, the others must go too."""
    uneven = (number for number in _IN_FOURS.finditer(text) if any(len(group) > 4 for group in number[0].split()))
    return [at for number in uneven for at in range(*number.span()) if text[at] == " "]


def _rectangle_around(outline: Pixels) -> Area:
    (x, y), (width, height), degrees = cv2.minAreaRect(outline)
    if width < height:
        width, height, degrees = height, width, degrees + 90
    angle = math.radians((degrees + 90) % 180 - 90)
    if abs(angle) < _LEVEL or width < 2 * height:  # a letter or two show no direction
        left, top, width, height = cv2.boundingRect(outline)
        return Area(left + (width - 1) / 2, top + (height - 1) / 2, width - 1, height - 1)
    return Area(x, y, width, height, angle)
