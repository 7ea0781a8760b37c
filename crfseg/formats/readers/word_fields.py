"""What stands in a Word paragraph besides plain text: fields, symbols and small pictures."""

import re
from dataclasses import dataclass, field

from .word_parts import Part

# Its base text is the last argument of a phonetic guide, and all of any other overstrike.
_GUIDE = re.compile(r"\\s\s*\\(?:up|do)\s*\d+\s*\([^()]*\)")
_CHARACTER = re.compile("[\u3400-\u9fff\ue000-\ufaff\U00020000-\U0003ffff]")
_LARGEST_GLYPH = 26 * 12_700  # in Word's units, of which a point has 12,700
_POINTS = re.compile(r"(?:width|height):\s*(\d+\.?\d*)pt")


@dataclass
class Field:
    """Each number is an element. A simple field is its own first and last."""

    first: int
    last: int = -1
    instructions: list[int] = field(default_factory=list)
    code: str = ""

    @property
    def kind(self) -> str:
        return "".join(self.code.split()[:1]).upper()


def fields_in(part: Part) -> list[Field]:
    fields, begun = [], list[Field]()
    for element in part.find("fldChar", "instrText", "fldSimple"):
        name, edge = part.names[element], part.value(element, "fldCharType")
        if name == "fldSimple":
            fields.append(Field(element, element, code=part.value(element, "instr")))
        elif edge == "begin":
            begun.append(Field(element))
        elif begun and name == "instrText":
            begun[-1].instructions.append(element)
            begun[-1].code += part.content(element)
        elif begun and edge == "end":
            begun[-1].last = element
            fields.append(begun.pop())
    return fields


def overstruck(part: Part, equation: Field) -> list[int]:
    """Return where the characters are that an EQ field shows. Its code is their only home."""
    code, begins = equation.code, equation.code.lower().find("\\o")
    if equation.kind != "EQ" or begins < 0 or not equation.instructions:
        return []
    if "jc" in code[:begins]:
        code = _GUIDE.sub(lambda guide: " " * len(guide[0]), code)
    places = [n for each in equation.instructions for n in range(*part.tree.edges(each)[1:3])]
    return [places[found.start()] for found in _CHARACTER.finditer(code, begins)]


def glyphs_in(part: Part) -> dict[int, str]:
    """Return the children of runs that stand for one character, each with it if it is known."""
    glyphs = {}
    for element in part.find("sym", ":symEx", ":extent", ":shape"):
        name, given = part.names[element], part.tree.attributes[element]
        if name in ("sym", ":symEx"):
            code = next((v for key, v in given.items() if key.endswith("char")), "")
            reading = chr(int(code, 16)) if re.fullmatch("(?i)[0-9a-f]{1,5}", code) else ""
            # Fonts such as Wingdings have their bullets and arrows at F020 to F0FF.
            if not _CHARACTER.match(reading) or "\uf020" <= reading <= "\uf0ff":
                continue
        elif not _is_small_picture(part, element):
            continue
        else:
            reading = ""
        run = part.enclosing(element, "r")
        if run is not None and part.enclosing(element, ":Fallback") is None:
            child = next(
                n for n in (element, *part.tree.ancestors(element)) if part.tree.parents[n] == run
            )
            glyphs[child] = reading
    return glyphs


def _is_small_picture(part: Part, element: int) -> bool:
    given = part.tree.attributes[element]
    if part.names[element] == ":extent":
        sizes = [float(v) for v in (given.get("cx", ""), given.get("cy", "")) if v.isdecimal()]
        is_in_line = part.above(element, ":inline") is not None
    else:
        sizes = [12_700 * float(size) for size in _POINTS.findall(given.get("style", ""))]
        is_in_line = "absolute" not in given.get("style", "")
    is_small = len(sizes) == 2 and _LARGEST_GLYPH / 6 < min(sizes) <= max(sizes) <= _LARGEST_GLYPH
    return is_small and is_in_line and "txbxContent" not in part.content(part.tree.parents[element])
