"""What the classifier is told about each candidate, and the choice among those that overlap."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import pairwise

from maskwire.detect.labels.vocabulary import is_unspaced, keys_of, phrases
from maskwire.detect.linear import Facts
from maskwire.detect.names.classifier import Candidate
from maskwire.detect.names.cues import is_telling, unspaced_cues
from maskwire.detect.names.fame import famous_stretches, is_shown_private
from maskwire.detect.names.scene import PERSONAL, Scene
from maskwire.detect.names.unspaced.characters import CLEAR_SURNAMES, EVERYDAY_SURNAMES, GIVEN
from maskwire.detect.names.unspaced.chinese import Words, chinese_names
from maskwire.detect.names.unspaced.japanese import japanese_names
from maskwire.detect.names.unspaced.writing import (
    Name,
    cue_after,
    cue_at_end,
    cue_at_start,
    cue_before,
    lists_of,
    script_of,
)
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range

# A letter's titles. One speaks of a public figure with others.
_ADDRESSED = regex("[ 　]?(?:様|さま|殿|先生您好|女士您好)")
_UNLIKELY_SORTS = ("unlisted", "half given", "rare and 1")


class _Spelling(Facts, frozen=True):
    """The name on its own."""

    written: str
    given: str
    sort: str
    language: str

    def features(self) -> list[str]:
        written, given, sort, lists = self.written, self.given, self.sort, lists_of(self.language)
        usual = sum(min(lists.given_characters[character], 3) for character in given) / len(given) if given else -1
        facts = [f"usual:{round(usual * 1.4)}", f"length:{min(len(written), 7)}"]
        return [
            "bias",
            f"sort:{sort}",
            *facts,
            *(f"{fact}|{sort}" for fact in facts),
            f"listed:{given in lists.given}",
            f"like a surname:{all(lists.surname_characters[character] > 2 for character in written[:2])}|{sort}",
            f"is a cue:{written in unspaced_cues()}|{bool(cue_at_end(written))}|{bool(cue_at_start(written))}",
            f"doubled:{is_doubled_word(written)}",
            f"first:{written[0]}",
            f"last:{written[-1]}",
            *(f"has:{character}" for character in given),
            f"whole:{written}",
            # Loanwords have syllables that names lack, such as ショ and ティ.
            *(f"pair:{one}{other}" for one, other in pairwise(f"^{written}$") if sort.startswith("katakana")),
        ]


class _Setting(Facts, frozen=True):
    sort: str
    cue_left: str
    cue_right: str
    script_before: str
    script_after: str
    nearness: str
    mood: str
    is_famous: bool
    is_beside_fame: bool

    def features(self) -> list[str]:
        before, after, mood = f"cue before:{self.cue_left}", f"cue after:{self.cue_right}", f"mood:{self.mood}"
        left, right = f"left:{self.script_before}", f"right:{self.script_after}"
        facts = [before, after, left, right, mood, f"near:{self.nearness}"]
        together = [f"{before}|{after}", f"{left}|{right}|{mood}", f"{after}|{mood}", f"{before}|{right}"]
        fame, is_personal = f"famous:{self.is_famous}", self.mood == PERSONAL
        together += [fame, f"{fame}|{self.sort}", f"{fame}|{after}", f"beside fame:{self.is_beside_fame}|{is_personal}"]
        return [*facts, *together, *(f"{fact}|{self.sort}" for fact in facts)]


def _described(scene: Scene, name: Name, language: str, famous: Collection[int]) -> Candidate:
    """`famous` has the offset of each character in a famous name."""
    text, (start, middle, end, sort) = scene.text, name
    written, left, right = text[start:end], text[start - 1 : start], text[end : end + 1]
    before, after = cue_before(text, start), cue_after(text, end)
    is_famous = start in famous and end - 1 in famous and not is_shown_private(scene, before)
    is_famous = is_famous and after != "greeting" and not _ADDRESSED.match(text, end)
    standing = scene.nearness(start, end), scene.mood, is_famous, bool(famous) and start not in famous
    facts = (
        _Spelling(written, text[middle:end].strip(" 　"), sort, language),
        _Setting(sort, before, after, script_of(left), script_of(right), *standing),
    )
    features = [
        f"before:{left}",
        f"before:{text[max(start - 2, 0) : start]}",
        f"after:{right}",
        f"after:{text[end : end + 2]}",
        f"known:{written in scene.known_words}",
        f"finding after:{scene.type_at(end + 3)}",
    ]
    key = written.replace(" ", "").replace("　", "")
    return Candidate(start, end, key, sort, facts, features, is_telling(before) or is_telling(after))


def _has_telling_cue(text: str, name: Name) -> bool:
    return is_telling(cue_before(text, name.start)) or is_telling(cue_after(text, name.end))


@cache
def _labels() -> frozenset[str]:
    tables = ("labels", "weak-labels")
    labels = (phrase for table in tables for kind in keys_of(table) for phrase in phrases(table, kind))
    return frozenset(filter(is_unspaced, labels))


def is_doubled_word(written: str) -> bool:
    """Such as 谢谢, "thanks", and unlike the pet name 婷婷."""
    return written == 2 * written[0] and written[0] not in GIVEN


def _may_be_name(scene: Scene, name: Name) -> bool:
    written = scene.text[name.start : name.end]
    is_short = len(written) <= (1 if written >= "\u3400" else 2)  # カナ and メイ are labels, and people too
    is_label = written in _labels() and (not is_short or scene.text.startswith((":", "："), name.end))
    is_doubled_surname = is_doubled_word(written) and written[0] in CLEAR_SURNAMES + EVERYDAY_SURNAMES
    return not is_label and not is_doubled_surname and not scene.is_taken(name.start, name.end)


def candidates(scene: Scene, language: str) -> list[Candidate]:
    found = list(japanese_names(scene) if language == "ja" else chinese_names(scene))
    first_readings = {(name.start, name.end): name for name in reversed(found)}.values()
    names = sorted(name for name in first_readings if _may_be_name(scene, name))
    words = Words(scene) if names and language == "zh" else None
    if words:  # without a clear surname, a word of the dictionary is just that word
        names = [name for name in names if name.sort not in _UNLIKELY_SORTS or not words.is_ordinary(name)]
        names = [name for name in names if not words.speak_against(name) or _has_telling_cue(scene.text, name)]
    famous = {at for stretch in famous_stretches(scene.text, scene.start, scene.end) for at in range(*stretch)}
    described = [_described(scene, name, language, famous) for name in names]
    if words:
        for name, candidate in zip(names, described, strict=True):
            candidate.features += words.features(scene.text, name)
    return described


def best_apart(accepted: Sequence[Candidate]) -> Iterator[Range]:
    """Of candidates that overlap, the likeliest. A longer one is favoured, since half a name still leaks."""
    taken: set[int] = set()
    for name in sorted(accepted, key=lambda name: -name.score - 0.8 * (name.end - name.start)):
        if taken.isdisjoint(range(name.start, name.end)):
            taken.update(range(name.start, name.end))
            yield name.start, name.end
