"""A punctuated text as a table of sentences, or as an edition for reading."""
