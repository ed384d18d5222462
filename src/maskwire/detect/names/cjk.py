"""Candidates for Chinese and Japanese names, which no space or capital marks, and their features."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from maskwire.detect.labels.vocabulary import keys_of, phrases
from maskwire.detect.names.characters import (
    CLEAR_SURNAMES,
    DOUBLE_SURNAMES,
    EVERYDAY_SURNAMES,
    GIVEN,
    GIVEN_IN_HIRAGANA,
    NOT_IN_NAMES,
    RARE_SURNAMES,
)
from maskwire.detect.names.classifier import Candidate
from maskwire.detect.names.cues import unspaced_cues
from maskwire.detect.names.lexicon import names_of
from maskwire.detect.names.scene import Scene
from maskwire.detect.rule import Range

_HAN, _KATAKANA, _HIRAGANA = r"\u3400-\u9fff\uf900-\ufaff々", r"ァ-ヺーｦ-ﾟ", r"ぁ-ゖ"
HAN_OR_KANA = re.compile(f"[{_HAN}{_KATAKANA}{_HIRAGANA}]")
_KANA = re.compile(f"[{_KATAKANA}{_HIRAGANA}]")
_HAN_RUN = re.compile(f"[{_HAN}]+")
_HONORIFIC = r"[ 　]?(?:さん|様|さま|くん|君|ちゃん|氏|殿|先生|と申し|といいます|と言います)"
_KANJI_NAME = re.compile(rf"[{_HAN}][{_HAN}ヶケノ]*+(?<![ケノ])")
_SPACED_GIVEN_NAME = re.compile(rf"[ 　](?:[{_HAN}]{{1,3}}|[{_KATAKANA}]{{2,8}}+|[{_HIRAGANA}]{{2,4}})")
_KATAKANA_NAME = re.compile(rf"[{_KATAKANA}]{{2,}}+(?:[ 　・＝=][{_KATAKANA}]{{1,}}+){{0,3}}")
_KANA_BEFORE_HONORIFIC = re.compile(
    rf"[{_HIRAGANA}]{{2,4}}(?={_HONORIFIC})|[{_HIRAGANA}]{{2,5}}[ 　][{_HIRAGANA}]{{2,5}}"
)
_GIVEN_IN_HIRAGANA = re.compile("|".join(sorted(GIVEN_IN_HIRAGANA, key=len, reverse=True)))
_PET_NAME = re.compile(rf"[{_HIRAGANA}][っーん]?(?:ちゃん|ちん|くん|りん|ぴ)|[{_HIRAGANA}]っ(?:さん|こ)")
# Who speaks in a chat, or stands alone in a cell.
_SET_APART = re.compile(rf"(?<![^\s\]】])[{_HAN}{_HIRAGANA}]{{1,6}}(?=[:：\t]| [^\n]|\n|\Z)")
_HAS_HONORIFIC = re.compile(_HONORIFIC)
_SURNAME = re.compile(rf"{DOUBLE_SURNAMES}|[{CLEAR_SURNAMES}{EVERYDAY_SURNAMES}{RARE_SURNAMES}]")
_NICKNAME = re.compile(rf"[老小阿大][{_HAN}]|([{_HAN}])\1")
_TRANSLITERATED = re.compile(rf"[{_HAN}]{{2,4}}[·•・][{_HAN}]{{2,5}}")
_UNLIKELY_SORTS = ("unlisted", "half given", "rare and 1")
_LONGEST_CUE, _LONGEST_KANJI_NAME, _LONGEST_RUN = 6, 6, 200
# How many listed names have a character.
_RARELY, _OFTEN = 1, 12
_SEPARATORS = " 　:：、，,（(「【=\n"


class _Lists(NamedTuple):
    surnames: frozenset[str]
    given: frozenset[str]
    surname_characters: Counter[str]
    given_characters: Counter[str]


@cache
def _lists(language: str) -> _Lists:
    names = names_of(language)
    given = Counter("".join(names.given) + "".join(GIVEN) * (1 if language == "ja" else 3))
    return _Lists(frozenset(names.family), frozenset(names.given), Counter("".join(names.family)), given)


class _Name(NamedTuple):
    """A candidate. Its surname ends at `middle`."""

    start: int
    middle: int
    end: int
    sort: str


def _script(character: str) -> str:
    if not character or character in "\n\x0b":
        return "line"
    if "ぁ" <= character <= "ゖ":
        return "hiragana"
    if "ァ" <= character <= "ヺ" or character == "ー":
        return "katakana"
    if _HAN_RUN.match(character):
        return "han"
    return (
        "digit"
        if character.isdigit()
        else "letter"
        if character.isalpha()
        else "space"
        if character.isspace()
        else "mark"
    )


def _cue_ending(text: str, end: int) -> str:
    cues, before = unspaced_cues(), text[max(end - _LONGEST_CUE - 2, 0) : end].rstrip(_SEPARATORS + "のは是为叫")
    return next((cues[before[-length:]] for length in range(_LONGEST_CUE, 0, -1) if before[-length:] in cues), "")


def _cue_starting(text: str, start: int) -> str:
    cues, after = unspaced_cues(), text[start : start + _LONGEST_CUE + 1].lstrip(" 　（(")
    return next((cues[after[:length]] for length in range(_LONGEST_CUE, 0, -1) if after[:length] in cues), "")


def _japanese_names(scene: Scene) -> Iterator[_Name]:
    text = scene.text
    for run in _KANJI_NAME.finditer(text, scene.start, scene.end):
        if len(run[0]) < _LONGEST_RUN:
            yield from _in_kanji(text, *run.span())
    for name in _KATAKANA_NAME.finditer(text, scene.start, scene.end):
        yield _Name(
            name.start(), name.start(), name.end(), "katakana" + " pair" * bool(re.search("[ 　・＝=]", name[0]))
        )
    for pattern, sort in ((_GIVEN_IN_HIRAGANA, "listed kana"), (_PET_NAME, "pet name"), (_SET_APART, "set apart")):
        names = pattern.finditer(text, scene.start, scene.end)
        yield from (_Name(name.start(), name.start(), name.end(), sort) for name in names)
    for name in _KANA_BEFORE_HONORIFIC.finditer(text, scene.start, scene.end):
        starts = [name.start()] if not name[0].isalpha() else range(name.start(), name.end() - 1)
        yield from (_Name(start, start, name.end(), "hiragana" + " pair" * (not name[0].isalpha())) for start in starts)


def _in_kanji(text: str, first: int, last: int) -> Iterator[_Name]:
    surnames = _lists("ja").surnames
    for start in range(first, last):
        middle = next((end for end in range(min(start + 4, last), start, -1) if text[start:end] in surnames), start)
        is_edge = start == first or bool(_cue_ending(text, start))
        if not is_edge and middle - start < 2:
            continue
        sort = f"surname of {min(middle - start, 2)}" if middle > start else "kanji"
        for end in range(max(middle, start + 1), min(start + _LONGEST_KANJI_NAME, last) + 1):
            is_closed = end == last or _cue_starting(text, end)
            if (is_closed and (middle > start or _is_cued(text, start, end))) or (
                middle - start > 1 and end - middle < 3
            ):
                yield _Name(start, middle, end, sort + (" alone" if end == middle else ""))
        if last - start <= 4 and (given := _SPACED_GIVEN_NAME.match(text, last)):
            yield from (_Name(start, last, end, f"{sort} spaced") for end in range(last + 2, given.end() + 1))
        if last - start in (2, 3) and (given := _GIVEN_IN_HIRAGANA.match(text, last)):
            yield _Name(start, last, given.end(), "surname and listed kana")
        elif middle == last and middle - start > 1 and _script(text[last : last + 1]) in ("hiragana", "katakana"):
            kana = _SPACED_GIVEN_NAME.match(" " + text[last : last + 8])
            ends = range(last + 2, last + (kana.end() if kana else 0))
            yield from (_Name(start, last, end, "surname and kana") for end in ends if _is_cued(text, start, end))


def _is_cued(text: str, start: int, end: int) -> bool:
    """Whether anything at all suggests a name, which spares the classifier most nouns."""
    lists, written = _lists("ja"), text[start:end]
    counts = [lists.given_characters[character] + lists.surname_characters[character] for character in written]
    is_namelike = (
        min(counts) > _RARELY if len(written) == 1 else len(written) < 5 and (all(counts) or max(counts) > _OFTEN)
    )
    return bool(is_namelike or _cue_ending(text, start) or _cue_starting(text, end) or _HAS_HONORIFIC.match(text, end))


def _chinese_names(scene: Scene) -> Iterator[_Name]:
    text = scene.text
    for run in _HAN_RUN.finditer(text, scene.start, scene.end):
        first, last = run.span()
        for surname in _SURNAME.finditer(text, first, last):
            start, middle = surname.span()
            sort = (
                "everyday" if surname[0] in EVERYDAY_SURNAMES else "rare" if surname[0] in RARE_SURNAMES else "surname"
            )
            has_title = _cue_starting(text, middle) == "title" or text[middle : middle + 1] in "总總工姐哥叔姨董太生"
            if has_title or text[start - 1 : start] == "姓":
                yield _Name(start, middle, middle, f"{sort} alone")
            for end in range(middle + 1, min(middle + 2, last) + 1):
                if text[end - 1] in NOT_IN_NAMES:
                    break
                yield _Name(start, middle, end, f"{sort} and {end - middle}")
        yield from (
            _Name(name.start(), name.start(), name.end(), "nickname") for name in _NICKNAME.finditer(text, first, last)
        )
        for start in range(first, last - 1):
            usual = (text[start] in GIVEN) + (text[start + 1] in GIVEN)
            if usual and NOT_IN_NAMES.isdisjoint(text[start : start + 2]):
                yield _Name(start, start, start + 2, "given" if usual == 2 else "half given")
        if last - first <= 3 and last - first > 1 and not _SURNAME.match(text, first):
            yield _Name(first, first + 1, last, "unlisted")
    for name in _TRANSLITERATED.finditer(text, scene.start, scene.end):
        yield _Name(name.start(), name.start(), name.end(), "transliterated")


class _Words:
    """Where jieba's dictionary divides a Chinese text, and each word's part of speech."""

    def __init__(self, scene: Scene) -> None:
        import rjieba  # its dictionary takes a moment and 50 MB, so it waits for the first Chinese text

        self.ends: dict[int, int] = {}
        self.parts: dict[int, str] = {}
        self.starts: dict[int, int] = {}
        for run in _HAN_RUN.finditer(scene.text, scene.start, scene.end):
            position = run.start()
            for word, part in rjieba.tag(run[0], False):
                self.ends[position], self.parts[position] = position + len(word), part
                self.starts[position + len(word)] = position
                position += len(word)

    def is_ordinary(self, name: _Name) -> bool:
        return self.ends.get(name.start) == name.end and not self.parts[name.start].startswith("nr")

    def is_cut_by(self, name: _Name) -> bool:
        return name.start not in self.ends or name.end not in self.starts

    def features(self, text: str, name: _Name) -> list[str]:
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


def _features(scene: Scene, name: _Name, language: str) -> list[str]:
    text, lists = scene.text, _lists(language)
    start, middle, end, sort = name
    given = text[middle:end].strip(" 　")
    usual = sum(min(lists.given_characters[character], 3) for character in given) / len(given) if given else -1
    left, right = text[start - 1 : start], text[end : end + 1]
    before, after = _cue_ending(text, start), _cue_starting(text, end)
    has_cue = f"{bool(_cue_ending(text, end))}|{bool(_cue_starting(text, start))}"
    weighed = [
        f"cue before:{before}",
        f"cue after:{after}",
        f"left:{_script(left)}",
        f"right:{_script(right)}",
        f"near:{scene.nearness(start, end)}",
        f"mood:{scene.mood}",
        f"usual:{round(usual * 1.4)}",
        f"length:{min(end - start, 7)}",
    ]
    return [
        "bias",
        f"sort:{sort}",
        *weighed,
        *(f"{fact}|{sort}" for fact in weighed),
        f"cues:{before}|{after}",
        f"frame:{_script(left)}|{_script(right)}|{scene.mood}",
        f"cue after:{after}|{scene.mood}",
        f"cue before:{before}|{_script(right)}",
        f"listed:{given in lists.given}",
        f"like a surname:{all(lists.surname_characters[c] > 2 for c in text[start : start + 2])}|{sort}",
        f"is a cue:{text[start:end] in unspaced_cues()}|{has_cue}",
        f"before:{left}",
        f"before:{text[max(start - 2, 0) : start]}",
        f"after:{right}",
        f"after:{text[end : end + 2]}",
        f"first:{text[start]}",
        f"last:{text[end - 1]}",
        *(f"has:{character}" for character in given),
        f"whole:{text[start:end]}",
        f"known:{text[start:end] in scene.known_words}",
        f"finding after:{scene.type_at(end + 3)}",
    ]


def _has_telling_cue(text: str, name: _Name) -> bool:
    cues = (_cue_ending(text, name.start), _cue_starting(text, name.end))
    return any(cue and not cue.startswith("weak") for cue in cues)


def language_of(text: str) -> str:
    """Chinese or Japanese. A short Japanese text may have no kana, but then has marks of its own."""
    return "ja" if _KANA.search(text) or re.search("[様〒々込]|氏名|番号|担当|連絡先|丁目", text) else "zh"


@cache
def _labels() -> frozenset[str]:
    tables = ("labels", "weak-labels")
    labels = (phrase for table in tables for kind in keys_of(table) for phrase in phrases(table, kind))
    return frozenset(filter(_HAN_RUN.fullmatch, labels))


def _may_be_name(scene: Scene, name: _Name) -> bool:
    is_label = name.end - name.start > 1 and scene.text[name.start : name.end] in _labels()
    return not is_label and not scene.is_taken(name.start, name.end)


def candidates(scene: Scene, language: str) -> list[Candidate]:
    found = list(_japanese_names(scene) if language == "ja" else _chinese_names(scene))
    first_readings = {(name.start, name.end): name for name in reversed(found)}.values()
    names = sorted(name for name in first_readings if _may_be_name(scene, name))
    words = _Words(scene) if names and language == "zh" else None
    if words:  # without a clear surname, a word of the dictionary is just that word
        names = [name for name in names if name.sort not in _UNLIKELY_SORTS or not words.is_ordinary(name)]
        names = [name for name in names if not words.is_cut_by(name) or _has_telling_cue(scene.text, name)]
    return [
        Candidate(
            name.start,
            name.end,
            re.sub("[ 　]", "", scene.text[name.start : name.end]),
            name.sort,
            features=_features(scene, name, language) + (words.features(scene.text, name) if words else []),
        )
        for name in names
    ]


def best_apart(accepted: Sequence[Candidate]) -> Iterator[Range]:
    """Of candidates that overlap, the likeliest. A longer one is favoured, since half a name still leaks."""
    taken: set[int] = set()
    for name in sorted(accepted, key=lambda name: -name.score - 0.8 * (name.end - name.start)):
        if taken.isdisjoint(range(name.start, name.end)):
            taken.update(range(name.start, name.end))
            yield name.start, name.end
