"""Punctuating files and folders."""
