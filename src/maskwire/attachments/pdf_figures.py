"""Where a PDF's page has figures: pictures, and charts or diagrams that are drawn with lines."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from ctypes import c_float
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from pypdfium2 import raw

# In points. A smaller drawing is a bullet, a corner or a logo.
_SMALLEST_CURVE, _SMALLEST_CHART, _MARGIN = 16, 72, 24
_FEWEST_BARS = 3
# A page with more paths than this is taken as one drawing.
_MOST_PATHS = 2000

# Gives the text within a box.
TextIn = Callable[[float, float, float, float], str]


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.bottom - by, self.right + by, self.top + by)

    def touches(self, other: "Box") -> bool:
        is_beside = other.left > self.right + 1 or self.left > other.right + 1
        return not is_beside and other.bottom <= self.top + 1 and self.bottom <= other.top + 1


def _around(boxes: Iterable[Box]) -> Box:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return Box(min(lefts), min(bottoms), max(rights), max(tops))


def _box_of(drawn: Any) -> Box:
    sides = c_float(), c_float(), c_float(), c_float()
    raw.FPDFPageObj_GetBounds(drawn, *sides)
    return Box(*(side.value for side in sides))


def _joined(boxes: Iterable[Box]) -> list[Box]:
    """Those that touch are one, since a picture may be stored in tiles."""
    apart: list[Box] = []
    for box in boxes:
        while touching := next(filter(box.touches, apart), None):
            apart.remove(touching)
            box = _around([box, touching])
        apart.append(box)
    return apart


def _leaves(drawn: Any) -> Iterator[Any]:
    if raw.FPDFPageObj_GetType(drawn) != raw.FPDF_PAGEOBJ_FORM:
        yield drawn
        return
    for index in range(raw.FPDFFormObj_CountObjects(drawn)):
        yield from _leaves(raw.FPDFFormObj_GetObject(drawn, index))


def _slants(path: Any) -> bool:
    """Whether much of it is neither level nor upright, as rules, cells and rounded frames all are."""
    x, y, points = c_float(), c_float(), []
    for index in range(min(raw.FPDFPath_CountSegments(path), _MOST_PATHS)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        points.append((x.value, y.value, raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_MOVETO))
    steps = [(abs(x2 - x1), abs(y2 - y1)) for (x1, y1, _), (x2, y2, is_drawn) in pairwise(points) if is_drawn]
    return 10 * sum(map(min, steps)) > sum(map(max, steps))


def _bars(boxes: Iterable[Box], text_in: TextIn) -> Iterator[Box]:
    """Boxes that stand on one line, are equally thick and differ in length. With words in them, they are highlights."""
    groups: dict[tuple[str, int, int], dict[int, Box]] = defaultdict(dict)
    for box in boxes:
        if min(box.width, box.height) > _SMALLEST_CURVE / 4:
            groups["upright", round(box.bottom), round(box.width)][round(box.height)] = box
            groups["lying", round(box.left), round(box.height)][round(box.width)] = box
    for group in (group.values() for group in groups.values() if len(group) >= _FEWEST_BARS):
        if sum(any(map(str.isalpha, text_in(*box))) for box in group) * 2 < len(group):
            yield _around(group)


def _charts(paths: list[Any], text_in: TextIn = lambda *_: "") -> list[Box]:
    """Each with the axes that touch it, and room for their labels."""
    boxes = list(map(_box_of, paths))
    if len(paths) > _MOST_PATHS:
        return [_around(boxes)]
    is_large = (min(box.width, box.height) > _SMALLEST_CURVE for box in boxes)
    marks = [box for box, path, large in zip(boxes, paths, is_large, strict=True) if large and _slants(path)]
    marks += _bars(boxes, text_in)
    drawings = _joined(box.grown(_MARGIN) for box in [*marks, *boxes]) if marks else []
    smallest = _SMALLEST_CHART + 2 * _MARGIN
    return [box for box in drawings if any(map(box.touches, marks)) and min(box.width, box.height) >= smallest]


def figures_of(page: Any) -> list[Box]:
    pictures: list[Box] = []
    paths: list[Any] = []
    handle, get_object, get_type = page.raw, raw.FPDFPage_GetObject, raw.FPDFPageObj_GetType
    for index in range(raw.FPDFPage_CountObjects(handle)):
        kind = get_type(drawn := get_object(handle, index))
        if kind == raw.FPDF_PAGEOBJ_PATH:
            paths.append(drawn)
        elif kind != raw.FPDF_PAGEOBJ_TEXT:
            leaves = [(get_type(leaf), leaf) for leaf in _leaves(drawn)]
            has_picture = any(kind == raw.FPDF_PAGEOBJ_IMAGE for kind, _ in leaves)
            # What is inside a form has its own coordinates, so the form is taken whole.
            if has_picture or _charts([leaf for kind, leaf in leaves if kind == raw.FPDF_PAGEOBJ_PATH]):
                pictures.append(_box_of(drawn))
    letters = cache(page.get_textpage)
    return _joined([*pictures, *_charts(paths, lambda *box: letters().get_text_bounded(*box))])
