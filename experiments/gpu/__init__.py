"""The long run, in PyTorch: `python -m gpu PACK OUT`, from the folder above.

It imports nothing from crfseg and keeps to Python 3.12, so that it runs as it is on a rented
machine. tests/test_gpu_recipe.py checks that it computes what crfseg does.
"""
