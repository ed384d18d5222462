"""People's names in running text, where no label marks them."""
