"""Carrying marks over from other editions of a text."""
