"""Bringing the state of a model in an earlier format up to the present one."""

import numpy as np

from .features.bins import BinTable
from .plumbing.arrays import Array
from .tagging.modelfile import State

# What format 1 took for granted.
_FOLDING, _MARKS, _EVIDENCE = 1, 7, (1, 2, 4, 10, 40)
_MULTIPLIER, _FINGERPRINT_BITS = 0x9E3779B97F4A7C15, 32


def model_from_format_1(state: State) -> State:
    upgrade = _network if state["backend"] == "lstm" else _crf
    return state | {"model": upgrade(state["model"])}


def model_from_format_2(state: State) -> State:
    """A network did not say what it was, but the shapes of its parameters tell."""
    if state["backend"] != "lstm":
        return state
    parameters = state["model"]["parameters"]
    heads = {
        name.split(".")[1]: len(bias)
        for name, bias in parameters.items()
        if name.startswith("head.") and name.endswith(".bias")
    }
    described = {"architecture": _architecture(parameters), "heads": heads}
    return state | {"model": state["model"] | described}


def _architecture(parameters: State) -> State:
    def width(name: str) -> int:
        values = parameters.get(name, np.zeros(0))
        return values[2] if isinstance(values, list) else values.shape[-1]  # a list is quantised

    layers = [values for name, values in parameters.items() if name.endswith(".recurrent")]
    ngram_sizes = [size for name in ("2-grams", "3-grams") if (size := width(name))]
    return {
        "character_size": width("characters"),
        "radical_size": width("radicals"),
        "ngram_sizes": ngram_sizes,
        "ngram_counts": [1] * len(ngram_sizes),  # these mattered only in training
        "hidden": [recurrent.shape[1] for recurrent in layers],
        "bidirectional": len(layers[0]) == 2,
        "peepholes": "lstm0.peepholes" in parameters,
        "gap_size": width("gap.bias"),
        "output": "crf" if "transitions" in parameters else "softmax",
    }


def _network(model: State) -> State:
    parameters = dict(model["parameters"])
    for part in ("weights", "bias"):
        both = np.split(parameters.pop(f"output.{part}"), [-_MARKS], axis=-1)
        parameters[f"head.labels.{part}"], parameters[f"head.marks.{part}"] = map(np.copy, both)
    vocabulary = model["vocabulary"] | {"folding": _FOLDING, "statistics": []}
    return model | {"parameters": parameters, "vocabulary": vocabulary}


def _crf(model: State) -> State:
    features = [
        _statistics(part) if part["built_in"] and part["name"] == "BreakStatistics" else part
        for part in model["features"]
    ]
    return model | {"features": features, "folding": _FOLDING}


def _statistics(feature: State) -> State:
    """It counted cases, where we count works. That matters only in training."""
    settings, tables = feature["settings"], [_table(*old) for old in feature["tables"]["ngrams"]]
    return feature | {
        "settings": {"other": settings["other"], "least_works": settings["min_counts"]},
        "tables": {"ngrams": tables, "evidence": _EVIDENCE},
    }


def _table(fingerprints: Array, patterns: Array, rows: Array) -> State:
    order = np.argsort(fingerprints)
    hashes = fingerprints[order].astype(np.uint64) << np.uint64(64 - _FINGERPRINT_BITS)
    bins = rows.take(patterns[1:].take(order), axis=0).T
    return BinTable.of(hashes, bins, _MULTIPLIER, _FINGERPRINT_BITS).state()


UPGRADES = {1: model_from_format_1, 2: model_from_format_2}
