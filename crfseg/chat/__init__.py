"""Talking to a language model's server: the requests, their cache, and the count of a run."""
