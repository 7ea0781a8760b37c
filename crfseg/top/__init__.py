"""The top stage: a small network over the encoder's states that finds quotations, titles, names."""
