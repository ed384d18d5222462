import pytest

from maskwire.detect.detector import Detector
from maskwire.detect.rules import RULES
from maskwire.detect.rules.vendor_keys import FORMATS
from maskwire.detect.scanner import Scanner, soften
from maskwire.detect.spans import DEFAULT_ENTITIES
from tests.support.invented import invent, marked

SCANNER = Scanner(RULES)


def found_by(rule, text):
    return sorted({(span.start, span.end) for span in SCANNER.scan(soften(text)).spans if span.rule == rule.id})


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_rule_holds_its_examples(rule):
    assert rule.matches and rule.rejects
    detector = Detector({*DEFAULT_ENTITIES, rule.type})
    for seed in range(3):
        for example in rule.matches:
            text, ranges = marked(invent(example, seed))
            assert found_by(rule, text) == ranges, text
            assert [(span.start, span.end) for span in detector.scan(text)[0]] == ranges, text
        for example in rule.rejects:
            assert found_by(rule, invent(example, seed)) == [], example


def test_rule_ids_are_unique():
    assert len({rule.id for rule in RULES}) == len(RULES)


def test_coverage_of_issuers_and_countries():
    assert len({issuer.split("-")[0] for issuer in FORMATS}) >= 120
    assert len({rule.region for rule in RULES if rule.type == "ID_CARD"}) >= 17
