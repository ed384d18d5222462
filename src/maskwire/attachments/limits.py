"""What one file may cost. docs/files.md states these."""

MOST_PAGES = 1000
MOST_MEGAPIXELS = 100
MOST_UNPACKED_MB = 400
MOST_CHARACTERS = 20_000_000
# Providers take about a hundred pictures in a request. A document's further pictures go as the text that they show.
MOST_PICTURES = 40
MOST_NESTED_MAILS = 5
MOST_SECONDS = 600
MOST_MEMORY_MB = 4096
