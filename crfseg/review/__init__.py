"""Pages for people: proofreading, and looking at errors."""
