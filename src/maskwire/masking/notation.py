"""How a placeholder is written. The commands that only talk to a proxy import this without the detector."""

TYPE_NAME = r"[A-Z][A-Z0-9_]{0,39}"
PLAIN = rf"<{TYPE_NAME}_[0-9]+>"
