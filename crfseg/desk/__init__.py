"""The desk: a folder to punctuate, proofread and export in the browser."""
