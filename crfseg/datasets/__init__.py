"""Corpora that need no hunting: a bundled sample, and downloads by name."""

from pathlib import Path

from . import tang_epitaphs

# Model-written pieces in the style of Tang epitaphs. They show the commands; they prove nothing.
SAMPLE = Path(__file__).with_name("sample.jsonl")
DATASETS = {tang_epitaphs.NAME: tang_epitaphs.records}
