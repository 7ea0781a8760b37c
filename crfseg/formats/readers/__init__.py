"""A reader for each format, which tells a `Layout` what in a source is not plain text."""
