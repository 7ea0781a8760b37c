"""Texts whose marks are known: reading, splitting and scoring them."""
