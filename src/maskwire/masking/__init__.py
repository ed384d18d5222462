"""Spans to placeholders and back."""
