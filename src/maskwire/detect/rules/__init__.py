"""Every built-in rule. Each module here lists its own in `RULES`."""

from maskwire.detect.rules import (
    bank,
    credentials,
    emails,
    key_blocks,
    labelled_secrets,
    national_ids,
    network,
    phones,
    random_tokens,
    spoken_secrets,
    tables,
    vendor_keys,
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
        labelled_secrets,
        spoken_secrets,
        random_tokens,
        tables,
    )
    for rule in module.RULES
]
REGIONS = sorted({rule.region for rule in RULES if rule.region})
