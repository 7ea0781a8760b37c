"""A source and its gaps: what is a character, and where a mark goes."""
