"""Which areas of a picture hide its findings."""

import math
from bisect import bisect_right
from collections.abc import Sequence

from maskwire.attachments.content import Area, Cover, Line, Picture
from maskwire.masking.edits import Edit

# A character's position is known only roughly. In heights of a line.
_SAFETY = 0.12


def covers_for(picture: Picture, edits: Sequence[Edit]) -> list[Cover]:
    covers = [Cover(area, "") for area in picture.unread]
    for edit in edits:
        label = edit.spelling or edit.placeholder
        for line in picture.lines[bisect_right(picture.lines, edit.start, key=lambda line: line.end) :]:
            if line.start >= edit.end:
                break
            covers.append(Cover(_part_of(line, edit) if line.edges else line.area, label))
            label = ""
    return covers


def _part_of(line: Line, edit: Edit) -> Area:
    area, safety = line.area, _SAFETY * line.area.height
    begin = line.edges[max(edit.start, line.start) - line.start] - safety
    end = line.edges[min(edit.end, line.end) - line.start] + safety
    shift = (begin + end - area.width) / 2
    x, y = area.x + shift * math.cos(area.angle), area.y + shift * math.sin(area.angle)
    return Area(x, y, end - begin, area.height, area.angle)
