"""A candidate for each word that may be part of a name, and what the classifier is told about it."""

from collections.abc import Sequence
from functools import lru_cache

from maskwire.detect.labels.vocabulary import without_accents
from maskwire.detect.linear import Facts
from maskwire.detect.names.classifier import Candidate
from maskwire.detect.names.cues import cue_ending, is_telling, spaced_cues
from maskwire.detect.names.fame import Fame, fame_of, is_shown_private
from maskwire.detect.names.latin.runs import Run, runs
from maskwire.detect.names.latin.words import TOKEN, plain_token
from maskwire.detect.names.lexicon import commonness, commonness_anywhere, facts_of, is_compound, latin_names
from maskwire.detect.names.scene import PERSONAL, Scene
from maskwire.detect.names.spelling import namelike
from maskwire.detect.patterns import regex

_CONTEXT, _LINE = 44, 80
_TOKENS_BEFORE, _TOKENS_AFTER = 7, 4
_CODE_MARK = regex(r"[={}(;_#/*](?:(?<=[={}])|(?<=\w\()|(?<=;)\s*$|(?<=\w_)\w|(?<=^[#*])|(?<=^/)[/*])")
_STATEMENTS = ("def ", "class ", "import ")


def _band(count: int) -> int:
    return min(count, 2) if count < 4 else 3 if count < 9 else 4


class _Spelling(Facts, frozen=True):
    """The word on its own."""

    word: str
    sort: str
    language: str

    def features(self) -> list[str]:
        word, sort, language = self.word, self.sort, self.language
        facts, lower = facts_of(word), word.lower()
        plain, local, anywhere = without_accents(lower), commonness(lower, language), commonness_anywhere(lower)
        case = "small" if word.islower() else "capitals" if word.isupper() else "title" if word.istitle() else "mixed"
        listed, spelled = sort.partition("-")[0], namelike(plain)
        return [
            "bias",
            f"word:{plain}",
            f"sort:{sort}|{case}",
            f"sort:{sort}|{language}",
            f"case:{case}|{min(len(word), 6)}",
            f"given:{_band(facts.given)}|{facts.commonness}",
            f"given:{_band(facts.given)}|{case}",
            f"family:{_band(facts.family)}|{facts.commonness}",
            f"lists:{_band(facts.given)}|{_band(facts.family)}",
            f"local:{language}|{local}|{facts.is_listed}",
            f"anywhere:{anywhere}|{listed}|{case == 'small'}",
            f"place:{plain in latin_names().places}|{listed}",
            f"company:{plain in latin_names().companies}|{listed}",
            f"compound:{not local and is_compound(lower, language)}|{language == 'de'}",
            f"begins:{plain[:3]}",
            f"ends:{lower[-4:]}",
            f"ends:{lower[-3:]}",
            f"ends:{lower[-2:]}|{language}",
            f"long:{len(word) > 11}|{language == 'de'}",
            f"double:{'-' in word}|{listed}",
            f"spelled:{spelled}|{listed}|{bool(local or facts.commonness)}",
            f"spelled:{spelled}|{case}",
            f"cue:{spaced_cues().get((plain,))}",
        ]


class _Setting(Facts, frozen=True):
    """The facts about a run that count differently for each sort of word."""

    cue: str
    nearness: str
    mood: str
    opens: str
    closes: str
    is_in_code: bool


class _InSetting(Facts, frozen=True):
    setting: _Setting
    sort: str
    position: str

    def features(self) -> list[str]:
        setting, sort, position = self.setting, self.sort, self.position
        cue, mood, frame = f"cue before:{setting.cue}", f"mood:{setting.mood}", f"{setting.opens}|{setting.closes}"
        facts = [cue, mood, f"near:{setting.nearness}", f"opens:{setting.opens}", f"code:{setting.is_in_code}"]
        return [
            *facts,
            *(f"{fact}|{sort}" for fact in (*facts, f"closes:{setting.closes}", f"position:{position}")),
            f"{cue}|{position}",
            f"{cue}|{mood}",
            f"{mood}|{position}",
            f"frame:{frame}|{setting.mood == PERSONAL}",
            f"frame:{frame}|{position}",
        ]


class _Standing(Facts, frozen=True):
    """What says whether a name is a private person's, once it is a name at all."""

    fame: Fame
    is_beside_fame: bool
    is_brief: bool
    cue: str
    mood: str
    sort: str
    is_alone: bool

    def features(self) -> list[str]:
        fame, beside, brief = f"fame:{self.fame}", f"beside fame:{self.is_beside_fame}", f"brief:{self.is_brief}"
        is_personal, listed = self.mood == PERSONAL, self.sort.partition("-")[0]
        return [
            fame,
            f"{fame}|{self.cue == 'title'}",
            f"{fame}|{self.is_alone}",
            f"{fame}|{self.sort}",
            f"{beside}|{is_personal}",
            f"{beside}|{self.mood}",
            f"{brief}|{self.mood}",
            f"{brief}|{self.cue}|{listed}",
            f"{brief}|{self.sort}|{self.is_alone}|{is_personal}",
        ]


class _InRun(Facts, frozen=True):
    """The sorts of the word and of those beside it, and where else the word occurs."""

    left: str
    sort: str
    right: str
    is_quoted: bool
    is_also_in_lower_case: bool
    is_in_a_finding: bool

    def features(self) -> list[str]:
        listed, _, usual = self.sort.partition("-")
        return [
            f"left:{self.left}|{self.sort}",
            f"right:{self.right}|{self.sort}",
            f"left:{self.left}",
            f"right:{self.right}",
            f"in a list of code:{self.is_quoted}|{self.sort}",
            f"also in lower case:{self.is_also_in_lower_case}|{listed}",
            f"known:{self.is_in_a_finding}|{usual}",
        ]


class _Before(Facts, frozen=True):
    """The last tokens before a run, as they are written, and the finding that ends there."""

    tokens: tuple[str, ...]
    finding: str

    def features(self) -> list[str]:
        tokens = ["^", "^", "^", *map(plain_token, self.tokens)]
        words = [token for token in tokens if token[0].isalpha()]
        marks = "".join(token for token in tokens[-2:] if not token[0].isalpha()) if words else ""
        return [
            f"cue before:{cue_ending(words)}|{marks}",
            f"cue earlier:{cue_ending(words[:-1])}|{tokens[-1][0].isalpha()}",
            f"before:{tokens[-1]}",
            f"before:{tokens[-2]} {tokens[-1]}",
            f"before ends:{tokens[-1][-3:]}",
            f"shape before:{''.join(map(_shape, self.tokens[-3:]))}",
            f"word before:{words[-1] if words else ''}",
            f"finding before:{self.finding}",
            *(f"earlier:{word}" for word in words[-4:-1]),
        ]


class _After(Facts, frozen=True):
    tokens: tuple[str, ...]
    finding: str

    def features(self) -> list[str]:
        tokens = [*map(plain_token, self.tokens), "$", "$"]
        words = [token for token in tokens if token[0].isalpha()]
        return [
            f"cue after:{spaced_cues().get(tuple(words[:1]), '')}|{'word' if tokens[0].isalpha() else tokens[0]}",
            f"after:{tokens[0]}",
            f"after:{tokens[0]} {tokens[1]}",
            f"after ends:{tokens[0][-2:]}",
            f"shape after:{''.join(map(_shape, self.tokens[:3]))}",
            f"finding after:{self.finding}",
            *(f"later:{word}" for word in words),
        ]


def _shape(token: str) -> str:
    return "A" if token[0].isupper() else "a" if token[0].isalpha() else plain_token(token)


@lru_cache(maxsize=20_000)
def _cue_of(tokens: tuple[str, ...]) -> str:
    return cue_ending([plain_token(token) for token in tokens if token[0].isalpha()])


def _cue_before_title(tokens: tuple[str, ...]) -> str:
    words = tuple(token for token in tokens if token[0].isalpha())
    return _cue_of(words[:-1]) if _cue_of(words) == "title" else ""


def _is_in_code(text: str, start: int, end: int) -> bool:
    line = text[max(start - _LINE, 0) : start].rpartition("\n")[2].lstrip() + text[end : end + _LINE].partition("\n")[0]
    return line.startswith(_STATEMENTS) or bool(_CODE_MARK.search(line))


def _described(scene: Scene, run: Run, fame: Fame, is_beside_fame: bool) -> list[Candidate]:
    text, start, end = scene.text, run.words[0].start, run.words[-1].end
    before = tuple(TOKEN.findall(text, max(start - _CONTEXT, 0), start)[-_TOKENS_BEFORE:])
    after = tuple(TOKEN.findall(text, end, end + _CONTEXT)[:_TOKENS_AFTER])
    previous, following = plain_token(before[-1]) if before else "\n", plain_token(after[0]) if after else "\n"
    setting = _Setting(
        _cue_of(before),
        scene.nearness(start, end),
        scene.mood,
        "line" if previous == "\n" else "sentence" if previous in ".!?" else "inside",
        "line" if following == "\n" else "word" if following[0].isalpha() else following,
        _is_in_code(text, start, end),
    )
    around = _Before(before, scene.type_at(start - 3)), _After(after, scene.type_at(end + 3))
    sorts, last = ["-", *run.sorts, "-"], len(run.words) - 1
    is_quoted = text[start - 1 : start] in "\"'`"
    # In `Dear Mr Jordan`, the word before the title says more than the title.
    if fame is not Fame.NONE and is_shown_private(scene, _cue_before_title(before) or setting.cue):
        fame = Fame.NONE
    candidates = []
    for place, word in enumerate(run.words):
        key, sort = plain_token(word.text), sorts[place + 1]
        position = "only" if not last else "first" if not place else "last" if place == last else "inner"
        is_also_small = sort.endswith(("common", "known")) and word.text != key and key in scene.words
        is_known = len(key) > 2 and key in scene.known_words
        cased_sort = sort if word.text[0].isupper() else f"small {sort}"
        facts = (
            _Spelling(word.text, sort, scene.language),
            _InSetting(setting, cased_sort, position),
            _Standing(fame, is_beside_fame, scene.is_brief, setting.cue, scene.mood, cased_sort, not last),
            _InRun(sorts[place], sort, sorts[place + 2], is_quoted, is_also_small, is_known),
            *around,
        )
        candidates.append(Candidate(word.start, word.end, key, cased_sort, facts, [], is_telling(setting.cue)))
    return candidates


def candidates(scene: Scene) -> Sequence[Candidate]:
    found = [(run, fame_of([plain_token(word.text) for word in run.words])) for run in runs(scene)]
    famous = sum(fame is Fame.WHOLE_NAME for _, fame in found)
    return [
        candidate
        for run, fame in found
        for candidate in _described(scene, run, fame, is_beside_fame=famous > (fame is Fame.WHOLE_NAME))
    ]
