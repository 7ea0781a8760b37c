"""Comparing recipes on the same splits of a corpus."""
