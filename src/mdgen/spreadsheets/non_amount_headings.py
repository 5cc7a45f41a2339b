"""Recognises the headings of columns that are no part of the glass, such as properties and ids.

Whatever is not recognised here could be an amount. So a gap in these lists can cause a message,
but never another glass.
"""

import re
import unicodedata

from mdgen.spreadsheets.wt_mol_labels import stated_bases, words_of

_LAST_BRACKETS = re.compile(r"[(\[]((?:[^()\[\]]|\([^()]*\))*)[)\]]$")
_EXPLICIT_MARK = re.compile(r"(?i)none|dimensionless|[-–—]")
#: Units that no amount has, and that cannot be read as a word or an element.
_SURE_UNIT = re.compile(
    r"(?i)[dkmg]?pa|pas|[km]?bar|[km]?psi|ksi|[cdmnμuk]m|å|k?j|k?cal|k?ev|[kmg]?hz|ω|ohm|poise"
    r"|°[cf]?|deg[cf]?|hours|days|hv|db"
)
#: These make a unit only together, as in g/mol. Alone, (K) can be potassium and (min) a minimum.
_PART_OF_UNIT = re.compile(r"(?i)[km]?g|kgf|mol|cc|ml|[cfhkmnsw]|mk|min|ppm|log|lg")
_PER_PHYSICAL_UNIT = re.compile(r"(?i)(?:/ ?\(?(?:[chkms]|mk|min|mol|cc|ml)\b|[kms]\^?[-−]1)")
_POWER_OF_TEN = re.compile(r"(?i)(?:[x×] ?)?\b(?:10(?:\^|\^?[-−])[0-9]+|1e[-−]?[0-9]+|1(?=/))")
_FREE_NUMBER = re.compile(r"(?<![\w^./−-])[0-9]")

#: A heading that has one of these words anywhere is about something else.
_PROPERTY_WORD = re.compile(
    r"""
    ± | σ | (?<![^\W_]) (?:
        density | densit[ée] | dichte | rho | ρ | gravity | modul(?:us|i|e)? | young'?s? | poissons?
      | hardness | toughness | strength | viscosity | temperature | temp | liquidus | tg | time
      | expansion | cte | index | abbe | conductivity | molar\ (?:mass|volume) | mol\w*\.?\ w\w+
      | ratio | activity | solubility | released? | leach\w* | std | sd | err | error | sigma
    ) (?![^\W_])
    """,
    re.IGNORECASE | re.VERBOSE,
)
#: These count only if a heading has no other word: ``Glass no``, but not ``Glass frit``.
#: K, N and Nd are elements, and so are not here.
_ID_OR_SYMBOL = re.compile(
    r"""
      n[dDeFC]? | (?i:
        no | nr | id | name | number | label | type | samples? | probe | melt | run | code | batch
      | glass | year | date | ref | reference | notes? | comments? | remarks? | unnamed | [0-9]+
      | total | sum | summe | wt | mol | mw | dens | d | e | g | shear | bulk | nu | ν | hv
      | t[mlx]? | nbo | n4 | q[0-4] | variance | in | training | given | [mg]pa
    )
    """,
    re.VERBOSE,
)
#: Brackets can turn these into amounts, as in ``Total (iron)`` and ``Glass (cullet)``.
_OPEN_TO_BRACKETS = re.compile(r"(?i)total|sum|glass|batch")


def is_marked_as_no_amount(heading: str) -> bool:
    """Whether a heading ends in ``(none)``, or has a known unit that no amount has."""
    if stated_bases(heading) & {"ppm", "vol%"}:
        return True
    text = _plain(heading)
    if in_brackets := _LAST_BRACKETS.search(text):
        inside = in_brackets[1].strip()
        return bool(_EXPLICIT_MARK.fullmatch(inside)) or _is_physical_unit(inside)
    # As in young_GPa. After a number, a unit describes a material: Alumina 5 μm.
    last = re.search(r"(?<![0-9])[ _/](°?[^\W\d_]+)[23]?$", text)
    return bool(last and _SURE_UNIT.fullmatch(last[1]))


def names_a_property_or_id(heading: str) -> bool:
    """Whether a heading is a usual one for a property, a sample's name, a total or a note."""
    text = _plain(heading)
    if _PROPERTY_WORD.search(text):
        return True
    name = _LAST_BRACKETS.sub("", text).strip()
    words = words_of(text if _OPEN_TO_BRACKETS.fullmatch(name) else name)
    return name == "#" or (bool(words) and all(map(_ID_OR_SYMBOL.fullmatch, words)))


def _plain(heading: str) -> str:
    return unicodedata.normalize("NFKC", heading[-200:]).strip()


def _is_physical_unit(text: str) -> bool:
    """Whether all of `text` is a unit like ``GPa``, ``g/cm3`` or ``10^-6/K``."""
    unit = _POWER_OF_TEN.sub("", text)
    if stated_bases(unit) or _FREE_NUMBER.search(unit):
        return False  # It describes a material, as in Alumina (1200 °C).
    symbols = re.findall(r"°?[^\W\d_]+|°", unit)
    unsure = [symbol for symbol in symbols if not _SURE_UNIT.fullmatch(symbol)]
    if not all(map(_PART_OF_UNIT.fullmatch, unsure)):
        return False
    return len(unsure) < len(symbols) or bool(_PER_PHYSICAL_UNIT.search(unit))
