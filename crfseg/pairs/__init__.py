"""Quotation and title marks: a small network that reads a text with its marks."""
