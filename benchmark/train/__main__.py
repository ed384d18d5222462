"""Trains every classifier on the model-labelled texts in `benchmark/texts/`, and writes the weights into the source.

    python -m benchmark.train

It needs the `bench` extra and the model (`make names`), and takes about nine minutes. The figures that it prints are
from five-fold cross-validation.
"""

from benchmark.train import addresses, details, names, passwords, with_model, words

words.train_spelling()
topics = words.train_topic()
passwords.train_passwords()
addresses.train_addresses(topics)
details.train_details(topics)
examples = names.train_names(topics)
with_model.train_combination(examples, with_model.train_head(with_model.read_all()))
