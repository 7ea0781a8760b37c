"""Judging a page: what its line ends and spaces mean, and which lines are headings."""
