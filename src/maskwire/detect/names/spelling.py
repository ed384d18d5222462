"""Whether a word that no list knows is spelled like a name or like an ordinary word."""

from maskwire.detect.linear import weights_in


def letter_groups(word: str) -> list[str]:
    marked = f"^{word}$"
    return [marked[start : start + size] for size in (2, 3, 4) for start in range(len(marked) - size + 1)]


def namelike(word: str) -> int:
    """From -3 to 3, for a word in lower case and without accents."""
    return max(min(round(weights_in("spelling").of_features(letter_groups(word)) / 1.5), 3), -3)
