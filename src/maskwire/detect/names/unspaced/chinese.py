"""The stretches of a Chinese text that could be names."""

from collections.abc import Iterator

from maskwire.detect.names.scene import Scene
from maskwire.detect.names.unspaced.characters import (
    CLEAR_SURNAMES,
    DOUBLE_SURNAMES,
    EVERYDAY_SURNAMES,
    GIVEN,
    NOT_IN_NAMES,
    RARE_SURNAMES,
)
from maskwire.detect.names.unspaced.writing import (
    HAN,
    HAN_RUN,
    Name,
    cue_after,
)
from maskwire.detect.patterns import regex

_SURNAME = regex(rf"{DOUBLE_SURNAMES}|[{CLEAR_SURNAMES}{EVERYDAY_SURNAMES}{RARE_SURNAMES}]")
_SHORT_TITLES = tuple("总總工姐哥叔姨董太生")
# jieba's tags for times, adverbs, conjunctions and pronouns. People are named after adjectives and verbs too.
_NEVER_NAMES = ("t", "d", "c", "r")
_NICKNAME = regex(rf"[老小阿大][{HAN}]|([{HAN}])\1")
_TRANSLITERATED = regex(rf"[{HAN}]{{2,4}}[·•・][{HAN}]{{2,5}}")


def chinese_names(scene: Scene) -> Iterator[Name]:
    text = scene.text
    for run in HAN_RUN.finditer(text, scene.start, scene.end):
        first, last = run.span()
        for surname in _SURNAME.finditer(text, first, last):
            start, middle = surname.span()
            sort = (
                "everyday" if surname[0] in EVERYDAY_SURNAMES else "rare" if surname[0] in RARE_SURNAMES else "surname"
            )
            has_title = cue_after(text, middle) == "title" or text.startswith(_SHORT_TITLES, middle)
            if has_title or text[start - 1 : start] == "姓":
                yield Name(start, middle, middle, f"{sort} alone")
            for end in range(middle + 1, min(middle + 2, last) + 1):
                if text[end - 1] in NOT_IN_NAMES:
                    break
                yield Name(start, middle, end, f"{sort} and {end - middle}")
        yield from (
            Name(name.start(), name.start(), name.end(), "nickname") for name in _NICKNAME.finditer(text, first, last)
        )
        for start in range(first, last - 1):
            usual = (text[start] in GIVEN) + (text[start + 1] in GIVEN)
            if usual and NOT_IN_NAMES.isdisjoint(text[start : start + 2]):
                yield Name(start, start, start + 2, "given" if usual == 2 else "half given")
        if last - first <= 3 and last - first > 1 and not _SURNAME.match(text, first):
            yield Name(first, first + 1, last, "unlisted")
    for name in _TRANSLITERATED.finditer(text, scene.start, scene.end):
        yield Name(name.start(), name.start(), name.end(), "transliterated")


class Words:
    """Where jieba's dictionary divides a Chinese text, and each word's part of speech."""

    def __init__(self, scene: Scene) -> None:
        import rjieba  # its dictionary takes a moment and 50 MB, so it waits for the first Chinese text

        self.ends: dict[int, int] = {}
        self.parts: dict[int, str] = {}
        self.starts: dict[int, int] = {}
        for run in HAN_RUN.finditer(scene.text, scene.start, scene.end):
            position = run.start()
            for word, part in rjieba.tag(run[0], False):
                self.ends[position], self.parts[position] = position + len(word), part
                self.starts[position + len(word)] = position
                position += len(word)

    def is_ordinary(self, name: Name) -> bool:
        return self.ends.get(name.start) == name.end and not self.parts[name.start].startswith("nr")

    def speak_against(self, name: Name) -> bool:
        """Whether the name would cut a word in two, or is itself a word of a kind that people are not called."""
        if name.start not in self.ends or name.end not in self.starts:
            return True
        return self.is_ordinary(name) and name.end - name.start > 1 and self.parts[name.start].startswith(_NEVER_NAMES)

    def features(self, text: str, name: Name) -> list[str]:
        start, _, end, sort = name
        parts, position = [], start
        while position < end and position in self.ends:
            parts.append(f"{self.parts[position][:2]}{self.ends[position] - position}")
            position = self.ends[position]
        cuts = f"{start in self.ends}|{end in self.starts}"
        before = self.starts.get(start)
        return [
            f"cuts:{cuts}|{sort}",
            f"cuts:{cuts}",
            f"words:{' '.join(parts) if position == end else 'across'}",
            f"lengths:{''.join(part[-1] for part in parts)}|{sort}",
            f"first word:{parts[0] if parts else ''}",
            f"word before:{text[before:start] if before is not None else ''}",
            f"part before:{self.parts.get(-1 if before is None else before)}",
            f"word after:{text[end : self.ends.get(end, end)]}",
            f"part after:{self.parts.get(end)}",
        ]
