"""The stretches of a Japanese text that could be names."""

import re
from collections.abc import Iterator

from maskwire.detect.names.scene import Scene
from maskwire.detect.names.unspaced.characters import (
    GIVEN_IN_HIRAGANA,
)
from maskwire.detect.names.unspaced.writing import (
    HAN,
    HIRAGANA,
    KATAKANA,
    Name,
    cue_after,
    cue_before,
    lists_of,
    script_of,
)
from maskwire.detect.patterns import regex

_HONORIFIC = r"[ 　]?(?:さん|様|さま|くん|君|ちゃん|氏|殿|先生|と申し|といいます|と言います)"
_KANJI_NAME = regex(rf"[{HAN}][{HAN}ヶケノ]*+(?<![ケノ])")
_SPACED_GIVEN_NAME = regex(rf"[ 　](?:[{HAN}]{{1,3}}|[{KATAKANA}]{{2,8}}+|[{HIRAGANA}]{{2,4}})")
_KATAKANA_NAME = regex(rf"[{KATAKANA}]{{2,}}+(?:[ 　・＝=][{KATAKANA}]{{1,}}+){{0,3}}")
_KANA_BEFORE_HONORIFIC = regex(rf"[{HIRAGANA}]{{2,4}}(?={_HONORIFIC})|[{HIRAGANA}]{{2,5}}[ 　][{HIRAGANA}]{{2,5}}")
_GIVEN_IN_HIRAGANA = regex("|".join(sorted(GIVEN_IN_HIRAGANA, key=len, reverse=True)))
_PET_NAME = regex(rf"[{HIRAGANA}][っーん]?(?:ちゃん|ちん|くん|りん|ぴ)|[{HIRAGANA}]っ(?:さん|こ)")
# Who speaks in a chat, or stands alone in a cell.
_SET_APART = regex(rf"(?<![^\s\]】])[{HAN}{HIRAGANA}]{{1,6}}(?=[:：\t]| [^\n]|\n|\Z)")
_HAS_HONORIFIC = regex(_HONORIFIC)
# Words that end as a title does: 仕様 is "specification". Names end in 一 or 多 too, so those count only alone.
_WORD_LIKE_A_TITLE = regex(
    r".*(?:[仕同模異皆客]様|多種多様|[彼摂華]氏|沈殿|諸君|たくさ|すぐさ|みなさ|あからさ)|[一多各有奥神殿貴]様|[宮神御本]殿"
)
_LONGEST_KANJI_NAME, _LONGEST_RUN = 6, 200
# How many listed names have a character.
_RARELY, _OFTEN = 1, 12


def japanese_names(scene: Scene) -> Iterator[Name]:
    text = scene.text
    return (name for name in _stretches(scene) if not _WORD_LIKE_A_TITLE.fullmatch(text, name.start, name.end + 1))


def _stretches(scene: Scene) -> Iterator[Name]:
    text = scene.text
    for run in _KANJI_NAME.finditer(text, scene.start, scene.end):
        if len(run[0]) < _LONGEST_RUN:
            yield from _in_kanji(text, *run.span())
    for name in _KATAKANA_NAME.finditer(text, scene.start, scene.end):
        yield Name(
            name.start(), name.start(), name.end(), "katakana" + " pair" * bool(re.search("[ 　・＝=]", name[0]))
        )
    for pattern, sort in ((_GIVEN_IN_HIRAGANA, "listed kana"), (_PET_NAME, "pet name"), (_SET_APART, "set apart")):
        names = pattern.finditer(text, scene.start, scene.end)
        yield from (Name(name.start(), name.start(), name.end(), sort) for name in names)
    for name in _KANA_BEFORE_HONORIFIC.finditer(text, scene.start, scene.end):
        starts = [name.start()] if not name[0].isalpha() else range(name.start(), name.end() - 1)
        yield from (Name(start, start, name.end(), "hiragana" + " pair" * (not name[0].isalpha())) for start in starts)


def _in_kanji(text: str, first: int, last: int) -> Iterator[Name]:
    surnames = lists_of("ja").surnames
    for start in range(first, last):
        middle = next((end for end in range(min(start + 4, last), start, -1) if text[start:end] in surnames), start)
        is_edge = start == first or bool(cue_before(text, start))
        if not is_edge and middle - start < 2:
            continue
        sort = f"surname of {min(middle - start, 2)}" if middle > start else "kanji"
        for end in range(max(middle, start + 1), min(start + _LONGEST_KANJI_NAME, last) + 1):
            is_closed = end == last or cue_after(text, end)
            if (is_closed and (middle > start or _is_cued(text, start, end))) or (
                middle - start > 1 and end - middle < 3
            ):
                yield Name(start, middle, end, sort + (" alone" if end == middle else ""))
        if last - start <= 4 and (given := _SPACED_GIVEN_NAME.match(text, last)):
            yield from (Name(start, last, end, f"{sort} spaced") for end in range(last + 2, given.end() + 1))
        if last - start in (2, 3) and (given := _GIVEN_IN_HIRAGANA.match(text, last)):
            yield Name(start, last, given.end(), "surname and listed kana")
        elif middle == last and middle - start > 1 and script_of(text[last : last + 1]) in ("hiragana", "katakana"):
            kana = _SPACED_GIVEN_NAME.match(" " + text[last : last + 8])
            ends = range(last + 2, last + (kana.end() if kana else 0))
            yield from (Name(start, last, end, "surname and kana") for end in ends if _is_cued(text, start, end))


def _is_cued(text: str, start: int, end: int) -> bool:
    """Whether anything at all suggests a name, which spares the classifier most nouns."""
    lists, written = lists_of("ja"), text[start:end]
    counts = [lists.given_characters[character] + lists.surname_characters[character] for character in written]
    is_namelike = (
        min(counts) > _RARELY if len(written) == 1 else len(written) < 5 and (all(counts) or max(counts) > _OFTEN)
    )
    return bool(is_namelike or cue_before(text, start) or cue_after(text, end) or _HAS_HONORIFIC.match(text, end))
