"""Pre-trained character and radical vectors."""

import hashlib
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..plumbing.arrays import Array, to_codes, to_string
from ..plumbing.files import PathLike, replacing
from ..tagging import modelfile
from ..tagging.index import Index
from ..tagging.stream import BLANK
from ..text.lexicon import FOLDING, fold, radicals


@dataclass(frozen=True, eq=False, repr=False)
class Vectors:
    index: Index  # of folded characters
    forms: Array  # (characters,) the form in which the corpus mostly wrote each
    characters: Array  # (characters + 1, size); row 0 is for unknown ones
    radicals: Array  # (215, size), where the size may be 0
    folding: int = FOLDING

    @staticmethod
    def load(path: PathLike) -> Vectors:
        def build(state: modelfile.State) -> Vectors:
            index = Index(state["keys"])
            return Vectors(
                index, state["forms"], state["characters"], state["radicals"], state["folding"]
            )

        return modelfile.read(path, "vectors", build, {1: lambda state: state | {"folding": 1}})

    def save(self, path: PathLike) -> None:
        tables = {"characters": self.characters, "radicals": self.radicals}
        modelfile.write(
            path,
            "vectors",
            {"keys": self.index.keys, "forms": self.forms, "folding": self.folding} | tables,
        )

    def export(self, path: PathLike) -> None:
        """Write word2vec's text format, with each character's vector and its radical's joined."""
        forms = self.forms[self.forms != BLANK]
        vectors = self.joined(forms)
        with replacing(path) as file:
            file.write(f"{len(forms)} {vectors.shape[1]}\n".encode())
            for form, vector in zip(to_string(forms), vectors.tolist(), strict=True):
                file.write(f"{form} {' '.join(f'{value:.5f}' for value in vector)}\n".encode())

    def neighbours(self, character: str, count: int = 10) -> list[tuple[str, float]]:
        """Return the nearest characters with their cosines."""
        code = to_codes(character)
        if len(code) != 1 or not self.index.find(fold(code, self.folding)).all():
            raise InputError(f"there is no vector for {character!r}")
        forms = self.forms[(self.forms != BLANK) & (self.index.keys != fold(code, self.folding))]
        vectors = self.joined(np.append(code, forms))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        cosines = vectors[1:] @ vectors[0]
        return [(chr(forms[i]), float(cosines[i])) for i in np.argsort(-cosines)[:count]]

    def joined(self, codes: Array) -> Array:
        own = self.characters[self.index.find(fold(codes, self.folding))]
        return np.hstack([own, self.radicals[radicals(codes, self.folding)]])

    def digest(self) -> str:
        return hashlib.sha256(self.characters.tobytes()).hexdigest()[:16]

    def __repr__(self) -> str:
        sizes = f"{self.characters.shape[1]} + {self.radicals.shape[1]}"
        return f"<Vectors of {np.count_nonzero(self.forms):,} characters, {sizes} dimensions>"
