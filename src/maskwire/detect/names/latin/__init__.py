"""Names in Latin letters: `runs` finds the words, `features` describes them, and `joining` makes names of them."""
