"""Training the top stage on a frozen encoder, in NumPy."""
