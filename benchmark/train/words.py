"""The two small classifiers that feed the one for names: a word's spelling, and a text's topic."""

import random
from bisect import bisect

from benchmark.train import texts
from benchmark.train.fitting import Rows, report, write
from maskwire.detect.labels.vocabulary import by_language, without_accents
from maskwire.detect.names import spelling, topic
from maskwire.detect.names.lexicon import dictionary_counts, latin_names


def train_spelling():
    """The listed names against as many dictionary words that are in no list of names."""
    rng, lists, rows = random.Random(1), latin_names(), Rows()
    names = {name for name in {*lists.given, *lists.family} if name.isalpha() and len(name) > 2}
    words = set(names)
    for language in by_language("words", "common"):
        known = sorted(word for word, count in dictionary_counts(language).items() if count > 50 and word.isalpha())
        words |= {without_accents(word) for word in rng.sample(known, min(len(known), len(names) // 4))}
    for word in sorted(words):
        rows.add(spelling.letter_groups(word), word in names, 0)
    write("spelling", rows.fit(0.3, smallest=0.15)[0])


def train_topic():
    """Returns each text's mood, by weights that have not seen it."""
    rows = Rows()
    for document, fold in texts.originals():
        rows.add(topic.topic_features(document.text), not document.kind.startswith("harmless"), fold)
    for document, fold in texts.variants():  # only to be scored
        rows.add(topic.topic_features(document.text), None, fold)
    weights, scores = rows.fit(0.5)
    report("topic", rows.truth, [score > 0.5 for score in scores])
    write("topic", weights)
    scored = zip([*texts.originals(), *texts.variants()], scores, strict=True)
    return {text.document.text: bisect(topic.BANDS, score) for text, score in scored}
