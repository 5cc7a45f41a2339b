"""Decides which part of a glass, if any, a column's heading names."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

from mdgen.chemistry.element_glasses import formula_terms, is_element
from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.errors import InputError
from mdgen.spreadsheets.wt_mol_labels import (
    BASIS_OF_WORD,
    PLAIN_WORDS,
    UNKNOWN_UNIT,
    stated_bases,
    without_bases,
    words_of,
)

#: A heading with one of these holds something other than an oxide's amount, even if it names one.
_DERIVED = re.compile(
    r"""
      [+/:] \ * [(\[]* \w          # a sum or a ratio
    | ± | σ
    | (?<![a-z]) (?:
          std | sd | err | error | sigma | ratio
        | activity | loss | released? | leach\w* | solubility | purity | equivalent
      ) (?![a-z])
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ALL = r"(?:t|tot|total|\*|[Σ∑])"
#: All iron, stated as one of its oxides: TFe2O3, FeOT, FeO*, Fe2O3 (total).
_TOTAL_IRON = re.compile(rf"{_ALL}(?P<after>feo|fe2o3)|(?P<before>feo|fe2o3){_ALL}", re.IGNORECASE)
#: Geologists list bound water as H2O+ and moisture as H2O-.
_WATER = re.compile(r"H2O ?[(]?(?P<sign>[-+−])[)]?(?: |$)")
#: A formula of an oxide with a wrong or misplaced digit, such as TiO22.
_GARBLED_OXIDE = re.compile(r"(?i)[a-z]{1,2}[0-9]+o[0-9.]+|[a-z]{2}o[0-9.]+|[a-z]{2}2o")
#: Only these monoxides may be in any letter case, because No, Co, rho and NBO are not oxides.
_MONOXIDES = {
    *("BeO", "MgO", "CaO", "SrO", "BaO", "ZnO", "CdO", "PbO"),
    *("SnO", "MnO", "FeO", "CoO", "NiO", "CuO", "EuO"),
}
_ANIONS = {"O", "F", "Cl", "Br", "I", "S", "Se", "Te", "N"}
#: Parts of an analysis that are not oxides.
_NON_OXIDES = {"f", "f2", "cl", "cl2", "other", "others", "rest", "impurities"}
#: A zero, and Cyrillic or Greek letters, that look like the Latin letters of a formula.
_LOOKALIKES = str.maketrans("0АВСКМОРТаеорсΟ", "OABCKMOPTaeopcO")


class AmountHeading(NamedTuple):
    """What the heading of a column of amounts says.

    Attributes
    ----------
    kind
        An ``oxide`` or an ``element``. A ``compound``, such as GeS2, in a table of elements.
        ``foreign`` for a part of the glass that is none of these, such as CaF2. ``typo`` for what
        is nearly an oxide, such as Si02. ``unknown`` for amounts under any other heading.
    name
        The formula. For a typo it is the likely one.
    bases
        What the heading says of wt% and mol%.
    qualified
        The heading has further words, as ``SiO2 measured`` has. A plain ``SiO2`` is preferred.
    total_iron
        The column holds all of the iron, whatever its valence.
    """

    kind: Literal["oxide", "element", "compound", "foreign", "typo", "unknown"]
    name: str
    bases: frozenset[str] = frozenset()
    qualified: bool = False
    total_iron: bool = False


@lru_cache(maxsize=4096)
def read_heading(text: str, elements: bool = False) -> AmountHeading | None:
    """The oxide, or with `elements` the element, whose amounts stand under `text`.

    Any other column gives None.
    """
    text = _plain_heading(text)
    bare = without_bases(text)
    bases = set(stated_bases(text))
    if not elements and (water := _WATER.match(bare)):
        return AmountHeading("foreign", f"H2O{water['sign']}", frozenset(bases))

    words = []
    for word in words_of(bare):
        if elements and word in ("W", "In"):
            words.append(word)  # These are tungsten and indium, and not "w" and "in".
        elif word.lower() in BASIS_OF_WORD:
            bases.add(BASIS_OF_WORD[word.lower()])
        elif word.lower() not in PLAIN_WORDS:
            words.append(word)
    joined = "".join(words)  # Copying a subscript can leave spaces, as in "Na 2 O".

    star = "*" if "*" in bare else ""
    iron = _TOTAL_IRON.fullmatch(joined) or _TOTAL_IRON.fullmatch(joined + star)
    if iron and not elements:
        formula = parse_oxide(iron["after"] or iron["before"]).formula
        return AmountHeading("oxide", formula, frozenset(bases), total_iron=True)
    if is_derived(bare):
        return None

    oxides_named = [part for word in words if (part := component(word))]
    whole = component(joined, elements)
    if whole and (whole.kind != "foreign" or len(words) == 1 or not oxides_named):
        return whole._replace(bases=frozenset(bases))
    if elements or len(oxides_named) != 1 or oxides_named[0].name.lower() in _NON_OXIDES:
        return None
    before_percent_sign = re.findall(r"([^\W_]+)[.-]*%", bare)
    if not bases and not all(component(word) for word in before_percent_sign):
        bases.add(UNKNOWN_UNIT)
    part = oxides_named[0]
    says_total = any(re.fullmatch(_ALL, word, re.IGNORECASE) for word in words)
    is_iron = part.name in ("FeO", "Fe2O3")
    total_iron = is_iron and (says_total or any(map(_TOTAL_IRON.fullmatch, words)))
    return part._replace(bases=frozenset(bases), qualified=True, total_iron=total_iron)


def is_derived(heading: str) -> bool:
    """Whether a heading names a ratio, a sum, an error bar or a quantity like an activity."""
    return bool(_DERIVED.search(heading))


@lru_cache(maxsize=4096)
def component(word: str, elements: bool = False) -> AmountHeading | None:
    """What one word names in a list of oxides, or of `elements`. None if it is no component."""
    if elements:
        return _element_or_compound(word)
    if iron := _TOTAL_IRON.fullmatch(word):
        word = iron["after"] or iron["before"]
    if formula := _oxide_formula(word):
        return AmountHeading("oxide", formula)
    corrected = re.sub(r"^A[1I]", "Al", word.translate(_LOOKALIKES))
    meant = _oxide_formula(corrected)
    # Si0 is not a slip for SiO. It is a structural unit in a table of NMR results.
    if meant and (meant in _MONOXIDES or not meant.isalpha()):
        return AmountHeading("typo", meant)
    if _is_compound(word) or _GARBLED_OXIDE.fullmatch(word) or word.lower() in _NON_OXIDES:
        return AmountHeading("foreign", word)
    return None


def _plain_heading(text: str) -> str:
    """A heading in plain characters, with a space between a formula and its basis."""
    text = unicodedata.normalize("NFKC", text[:200])
    text = re.sub(r"</?sub>", "", text)
    text = re.sub(r"\b([wma])/o\b", r"\1o%", text)  # w/o is an old way to write %, not a ratio.
    text = re.sub(r"^([xXw]|[wW]t|[mM]ol)(?=[A-Z][a-zA-Z0-9])", r"\1 ", text)  # xSiO2
    return re.sub(r"(?<=[O0-9])mol$", " mol", text)  # SiO2mol


def _element_or_compound(word: str) -> AmountHeading | None:
    symbol = word.capitalize() if len(word) == 2 or word == "s" else word
    if is_element(symbol):
        return AmountHeading("element", symbol)
    if _is_compound(word) and "O" not in dict(formula_terms(word)):
        return AmountHeading("compound", word)
    return None


def _is_compound(word: str) -> bool:
    """Whether `word` is a formula like CaF2. A word of capitals alone, like NBO, is not."""
    terms = formula_terms(word)
    if len(terms) < 2 or not re.search(r"[a-z0-9]", word):
        return False
    last_symbol, _ = terms[-1]
    return last_symbol in _ANIONS


def _oxide_formula(word: str) -> str | None:
    try:
        oxide = parse_oxide(word)
    except InputError:
        return None
    if oxide.element == "N":
        return None  # "No 2" is a number, and n20 is a refractive index.
    if oxide.cations != oxide.oxygens or oxide.formula in _MONOXIDES:
        return oxide.formula
    written_exactly = word == oxide.formula and len(oxide.element) == 2
    return oxide.formula if written_exactly else None
