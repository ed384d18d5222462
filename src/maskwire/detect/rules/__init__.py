"""The rules for values that give themselves away. Each module here lists its own in `RULES`."""

from maskwire.detect.rules import (
    bank,
    commands,
    credentials,
    emails,
    key_blocks,
    label_after,
    national_ids,
    near_words,
    network,
    on_request,
    phones,
    random_tokens,
    records,
    split_values,
    vendor_keys,
    wallet_phrases,
)

RULES = [
    rule
    for module in (
        emails,
        phones,
        bank,
        national_ids,
        network,
        vendor_keys,
        key_blocks,
        credentials,
        commands,
        records,
        split_values,
        random_tokens,
        near_words,
        label_after,
        wallet_phrases,
        on_request,
    )
    for rule in module.RULES
]
# These have no rule of their own, since their numbers are found by their labels alone.
_LABELS_ONLY = "at au ca de dk ee gr hk id ie il jp nl no pl pt ro ru tr za".split()
REGIONS = sorted({*(rule.region for rule in RULES if rule.region), *_LABELS_ONLY})
