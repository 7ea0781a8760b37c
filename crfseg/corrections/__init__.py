"""What people decided about a text: the record, following it, merging it and applying it."""
