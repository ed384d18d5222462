"""A file's parts as the one text that the detector reads, and the way from its findings back to the parts.

A value may be wrapped over two lines. So wherever a line could have been cut inside one, the text ends with a copy
of those lines joined, called a seam. What is found across a seam is masked in the lines themselves.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise, product
from typing import NamedTuple

from maskwire.attachments.content import Part, Stretch
from maskwire.masking.edits import Edit

_BETWEEN = "\n\n"
_LINE = re.compile(r"\S(?:.*\S)?")
_SHORTEST_WRAPPED_LINE = 16
_SHORTEST_WRAPPED_PROSE = 50
_LINES_AT_AN_EDGE = 3
# A word of a person's name or of an address.
_IN_A_NAME = re.compile(r"(?:[A-ZÀ-Þ][a-zß-ÿ'’-]+|\d{1,5}[a-z]?),?")
_PLAIN_WORD = re.compile(r"\W?[^\W\d_][a-zà-ÿ'’-]*[^\w@]*")
_MAY_CONTINUE = re.compile(r"(?![A-Za-z_]+(?:=[^=]|:(?:\s|\Z)))[\w@.+/=:-]")
_GROUP_OF_DIGITS = re.compile(r"[+(]?(?:[A-Z]{2})?\d{1,6}[).,]?")
_WHOLE_ADDRESS = re.compile(r"@[\w-]+\.[\w.-]*[a-z]{2}\W*\Z")


class _Copied(NamedTuple):
    """A line, and where its copy begins."""

    at: int
    line: Stretch
    # At a page break, the line before may be all that gives a value away.
    follows_page_break: bool = False


def _joint(line: str, following: str) -> str | None:
    """What stood between two lines, if a value may run from one into the other."""
    last, first = line.rpartition(" ")[2].rpartition("\t")[2], following.partition(" ")[0].partition("\t")[0]
    if last.endswith("-") and "@" in first:  # programs like to wrap an address at its hyphen
        return ""
    if not first or (last.isalpha() and last.islower()):
        return None
    if last != line and _GROUP_OF_DIGITS.fullmatch(last) and _GROUP_OF_DIGITS.fullmatch(first):
        return " "
    if len(line) < _SHORTEST_WRAPPED_LINE and "@" not in last:
        return None
    if len(line) >= _SHORTEST_WRAPPED_PROSE and _IN_A_NAME.fullmatch(last) and _IN_A_NAME.fullmatch(first.rstrip(".")):
        return " "
    if _PLAIN_WORD.fullmatch(last) or not _MAY_CONTINUE.match(first) or ("@" in last and "@" in first):
        return None
    is_cut_address = "@" in last and not _WHOLE_ADDRESS.search(last)
    return "" if is_cut_address or first == following or not _PLAIN_WORD.fullmatch(first) else None


def page_of(number: int, text: str, cell_wraps: Sequence[tuple[Stretch, Stretch]]) -> Part:
    """The part for a text that was laid out on a page. `cell_wraps` are pairs of lines within one cell of a table."""
    heading = f"[page {number}]\n\n"  # with a capital, it could be taken for a name
    text = heading + text
    lines = list(_LINE.finditer(text, len(heading)))
    wraps = [
        (Stretch(*upper.span()), Stretch(*lower.span()))
        for upper, lower in pairwise(lines)
        if _joint(upper[0], lower[0]) is not None
    ]
    shift = len(heading)
    wraps += [
        (Stretch(upper.start + shift, upper.end + shift), Stretch(lower.start + shift, lower.end + shift))
        for upper, lower in cell_wraps
    ]
    return Part(
        text,
        wraps=wraps,
        first_lines=[Stretch(*line.span()) for line in lines[:_LINES_AT_AN_EDGE]],
        last_lines=[Stretch(*line.span()) for line in lines[-_LINES_AT_AN_EDGE:]],
    )


class Document:
    def __init__(self, parts: Sequence[Part], is_plain_text: bool = False) -> None:
        self.parts, self.is_plain_text = parts, is_plain_text
        self.is_stored = False
        self._starts = list(accumulate((len(part.text) + len(_BETWEEN) for part in parts), initial=0))
        self._copies: list[_Copied] = []
        # The stretches whose letters may have been misread.
        self.from_pixels: list[range] = []
        texts = [part.text for part in parts]
        at = self._starts[-1]
        for part, start in zip(parts, self._starts, strict=False):
            if part.is_from_pixels:
                self.from_pixels.append(range(start, start + len(part.text)))
            for seam in self._seams(part, start, at):
                texts.append(seam)
                if part.is_from_pixels:
                    self.from_pixels.append(range(at, at + len(seam)))
                at += len(seam) + len(_BETWEEN)
        self.text = _BETWEEN.join([*texts, *self._page_seams(at)])

    @property
    def is_one_picture(self) -> bool:
        return len(self.parts) == 1 and self.parts[0].picture is not None and not self.parts[0].picture.data

    @property
    def is_worth_storing(self) -> bool:
        """Plain text is read at once. What was withheld may be readable later, with the `ocr` extra."""
        return not self.is_stored and not self.is_plain_text and not any(part.is_withheld for part in self.parts)

    @property
    def size(self) -> int:
        """Roughly, in bytes of memory."""
        pictures = (len(part.picture.data) + 40 * len(part.text) for part in self.parts if part.picture)
        return 1000 + 4 * len(self.text) + sum(pictures)

    def _seams(self, part: Part, start: int, at: int) -> Iterator[str]:
        """`start` is where the part begins, and `at` where its first seam will."""
        beneath, text = dict(part.wraps), part.text
        for first in list(beneath):
            seam, line = text[slice(*first)], first
            copies = [_Copied(at, first)]
            while (below := beneath.pop(line, None)) and (
                joint := _joint(text[slice(*line)], text[slice(*below)])
            ) is not None:
                copies.append(_Copied(at + len(seam) + len(joint), below))
                seam, line = seam + joint + text[slice(*below)], below
            if len(copies) > 1:
                self._copies += [_Copied(to, Stretch(start + of.start, start + of.end)) for to, of, _ in copies]
                at += len(seam) + len(_BETWEEN)
                yield seam

    def _page_seams(self, at: int) -> Iterator[str]:
        """The last line of each page, joined to the first of the next. A footer or a header may stand between them."""
        pages = [(part, start) for part, start in zip(self.parts, self._starts, strict=False) if part.first_lines]
        for (page, start), (following, next_start) in pairwise(pages):
            for last, first in product(page.last_lines, following.first_lines):
                before, after = page.text[slice(*last)], following.text[slice(*first)]
                joint = _joint(before, after)
                are_outermost = (last, first) == (page.last_lines[-1], following.first_lines[0])
                if joint is None and not are_outermost and not before.endswith(":"):
                    continue
                joint = " " if joint is None else joint
                self._copies.append(_Copied(at, Stretch(start + last.start, start + last.end)))
                below = Stretch(next_start + first.start, next_start + first.end)
                self._copies.append(_Copied(at + len(before) + len(joint), below, follows_page_break=True))
                yield (seam := before + joint + after)
                at += len(seam) + len(_BETWEEN)

    def edits_by_part(self, edits: Sequence[Edit]) -> list[list[Edit]]:
        """`edits` point into `text`, and the results into each part's own text."""
        count = bisect_left(edits, self._starts[-1], key=lambda edit: edit.start)
        direct, across = edits[:count], list[Edit]()
        for edit in edits[count:]:
            stretches = list(self._originals(edit))
            needs_seam = len(stretches) > 1 or self._copies[self._copy_at(edit.start)].follows_page_break
            if stretches and needs_seam and not all(_is_covered(stretch, direct) for stretch in stretches):
                across.append(Edit(*stretches[0], edit.placeholder, edit.spelling))
                across += [Edit(*stretch, "") for stretch in stretches[1:]]
        by_part: list[list[Edit]] = [[] for _ in self.parts]
        done = 0
        for edit in sorted([*across, *direct], key=lambda edit: (edit.start, -edit.end)):
            if edit.end > done:
                index = bisect_right(self._starts, edit.start) - 1
                start, end = max(edit.start, done) - self._starts[index], edit.end - self._starts[index]
                by_part[index].append(Edit(start, end, edit.placeholder, edit.spelling))
                done = edit.end
        return by_part

    def _copy_at(self, offset: int) -> int:
        return max(bisect_right(self._copies, offset, key=lambda copy: copy.at) - 1, 0)

    def _originals(self, edit: Edit) -> Iterator[Stretch]:
        last = bisect_left(self._copies, edit.end, key=lambda copy: copy.at)
        for at, line, _ in self._copies[self._copy_at(edit.start) : last]:
            start, end = line.start + max(edit.start - at, 0), min(line.start + edit.end - at, line.end)
            if start < end:
                yield Stretch(start, end)


def _is_covered(stretch: Stretch, edits: Sequence[Edit]) -> bool:
    index = bisect_right(edits, stretch.start, key=lambda edit: edit.start) - 1
    return index >= 0 and edits[index].end >= stretch.end
