"""What a column's heading names, and whether a text says wt% or mol%."""

import re
import unicodedata
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from mdgen.chemistry.elements import formula_terms, is_element
from mdgen.chemistry.oxides import parse_oxide
from mdgen.errors import InputError

WT, MOL, ATOMIC, UNKNOWN_UNIT = "wt%", "mol%", "at%", "an unknown kind of %"

_SHARE = r"[\s._-]*(?:%|pct|per ?cent\w*|frac\w*|prozent)"
_BY = r"%\s*\(?(?:by |in |en )?"
_BASES = {
    WT: rf"wt(?:{_SHARE}|(?![a-z]))"
    rf"|(?:weight|wgt|masse?n?|gew|масс?|вес|(?<![a-z])(?:w|ma)){_SHARE}"
    rf"|(?:\bby |\bin |{_BY})(?:weight|mass|peso|poids|мас)\w*|\b(?:w/w|m/m|g/(?:100 ?)?g)\b"
    r"|质量|質量|重量",
    MOL: rf"(?:mol(?:e|ar)?|мол){_SHARE}|(?:\bby |\bin |{_BY})(?:mol|мол)\w*|mol/mol|摩尔",
    ATOMIC: rf"(?<![a-z])(?:at|atom|atomic|cation){_SHARE}",
    "vol%": rf"vol(?:ume)?{_SHARE}",
    "ppm": r"(?<![a-z])pp[mb]w?(?![a-z])",
}
_BASIS = re.compile("|".join(f"({pattern})" for pattern in _BASES.values()), re.IGNORECASE)
_NO_BASIS = re.compile(r"(?i)(?:mol(?:ecular|ar)?|light|low)[\s._-]*(?:wt|weight|mass)")
#: Beside a formula or as its unit, one word is enough.
_BASIS_WORDS = dict.fromkeys(("w", "weight", "mass", "g", "kg"), WT)
_BASIS_WORDS |= dict.fromkeys(("x", "mol", "mole", "moles", "molar"), MOL)
_PLAIN_WORDS = {"pct", "percent", "fraction", "frac", "content", "in", "of"}
_DERIVED = re.compile(r"[+/:±σ] *\w|±|σ|(?<![a-z])(?:std|sd|err|error|sigma|ratio)(?![a-z])", re.I)
#: In another letter case only these are monoxides; No, Co, rho and NBO are not.
_MONOXIDES = {f"{metal}O" for metal in ("Be", "Mg", "Ca", "Sr", "Ba", "Zn", "Cd", "Pb", "Sn")}
_MONOXIDES |= {f"{metal}O" for metal in ("Mn", "Fe", "Co", "Ni", "Cu", "Eu")}
_ANIONS = {"O", "F", "Cl", "Br", "I", "S", "Se", "Te", "N"}
_LOOSE_ENDS = {"f", "f2", "cl", "cl2", "other", "others", "rest", "impurities"}
_LOOKALIKES = str.maketrans("0АВСКМОРТаеорсΟ", "OABCKMOPTaeopcO")


class AmountHeading(NamedTuple):
    """A column of amounts.

    Attributes
    ----------
    kind
        ``foreign`` is part of the glass but no simple oxide, as CaF2; ``typo`` is nearly one.
        A ``compound``, as GeS2, stands only among elements.
    name
        The formula; for a typo, the likely one.
    bases
        What the heading says of wt% and mol%.
    qualified
        It has further words, as ``SiO2 measured``, and so yields to a plain ``SiO2``.
    """

    kind: Literal["oxide", "element", "compound", "foreign", "typo"]
    name: str
    bases: frozenset[str] = frozenset()
    qualified: bool = False


def stated_bases(text: Any) -> frozenset[str]:
    """Those of wt%, mol%, at%, vol% and ppm that a title, a note or a cell mentions."""
    if not isinstance(text, str):
        return frozenset()
    plain = _NO_BASIS.sub(" ", unicodedata.normalize("NFKC", text))
    names = list(_BASES)
    return frozenset(names[(match.lastindex or 0) - 1] for match in _BASIS.finditer(plain))


def speaks_of_weight(text: Any) -> bool:
    """Whether a title or note has a word that may mean wt%, as ``Batch for 100 g``."""
    pattern = r"(?i)\b(?:weigh(?:ts?|ed)|mass(?:es)?|grams?)\b(?! loss)|[0-9] ?k?g\b(?![ /]*cm)"
    return bool(re.search(pattern, _NO_BASIS.sub(" ", str(text))))


def unit_bases(text: Any) -> frozenset[str] | None:
    """The bases in a cell that is nothing but a unit, as ``(wt%)`` or ``%``; else None."""
    if not isinstance(text, str) or not text:
        return None
    words = [word.lower() for word in _words(_BASIS.sub(" ", text))]
    bases = stated_bases(text) | {_BASIS_WORDS[word] for word in words if word in _BASIS_WORDS}
    only_units = all(word in _BASIS_WORDS or word in _PLAIN_WORDS for word in words)
    return bases if only_units and (bases or words or "%" in text) else None


@lru_cache(maxsize=4096)
def read_heading(text: str, elements: bool = False) -> AmountHeading | None:
    """The oxide, or element, whose amounts stand under `text`; None for any other column."""
    text = re.sub(r"</?sub>", "", unicodedata.normalize("NFKC", text[:200]))
    text = re.sub(r"^([xXw]|[wW]t|[mM]ol)(?=[A-Z][a-zA-Z0-9])", r"\1 ", text)
    bare = re.sub(r"(?<=[O0-9])mol$", " mol", _BASIS.sub(" ", text))
    if _DERIVED.search(bare):
        return None
    bases, words = set(stated_bases(text)), []
    for word in _words(bare):
        if word.lower() in _BASIS_WORDS and not (elements and word == "W"):
            bases.add(_BASIS_WORDS[word.lower()])
        elif word.lower() not in _PLAIN_WORDS or (elements and word == "In"):
            words.append(word)
    # Joined, because copying a subscript can leave spaces: "Na 2 O".
    if found := component("".join(words), elements):
        return found._replace(bases=frozenset(bases))
    named = [each for word in words if (each := component(word))]
    if elements or len(named) != 1 or named[0].name.lower() in _LOOSE_ENDS:
        return None
    units = re.findall(r"([^\W_]+)[.-]*%", bare)
    if not bases and not all(map(component, units)):
        bases.add(UNKNOWN_UNIT)
    return named[0]._replace(bases=frozenset(bases), qualified=True)


@lru_cache(maxsize=4096)
def component(word: str, elements: bool = False) -> AmountHeading | None:
    """What one word is in a list of oxides, or of elements; None if it is no part of a glass."""
    if elements:
        symbol = word.capitalize() if len(word) == 2 or word == "s" else word
        if is_element(symbol):
            return AmountHeading("element", symbol)
        oxygen_free = _is_compound(word) and "O" not in dict(formula_terms(word))
        return AmountHeading("compound", word) if oxygen_free else None
    if formula := _oxide(re.sub(r"(?i)^(feo|fe2o3)t(ot)?$", r"\1", word)):
        return AmountHeading("oxide", formula)
    meant = _oxide(re.sub(r"^A[1I]", "Al", word.translate(_LOOKALIKES)))
    if meant and (meant in _MONOXIDES or not meant.isalpha()):  # Si0 is a structural unit
        return AmountHeading("typo", meant)
    garbled = re.fullmatch(r"(?i)[a-z]{1,2}[0-9]+o[0-9.]+|[a-z]{2}o[0-9.]+|[a-z]{2}2o", word)
    foreign = _is_compound(word) or garbled or word.lower() in _LOOSE_ENDS
    return AmountHeading("foreign", word) if foreign else None


def _is_compound(word: str) -> bool:
    terms = formula_terms(word)
    return len(terms) > 1 and terms[-1][0] in _ANIONS and bool(re.search(r"[a-z0-9]", word))


def _oxide(word: str) -> str | None:
    try:
        oxide = parse_oxide(word)
    except InputError:
        return None
    if oxide.cations == oxide.oxygens:
        exact = word == oxide.formula and len(oxide.element) == 2
        return oxide.formula if exact or oxide.formula in _MONOXIDES else None
    return None if oxide.element == "N" else oxide.formula  # "No 2", or the index n20


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+(?:\.[0-9]+)?", text)
