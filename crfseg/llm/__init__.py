"""A language model as a second reader. Its answer is only an edition to follow."""
