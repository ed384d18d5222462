"""Chinese and Japanese names, which no space or capital marks. Every stretch that could be one is a candidate."""
