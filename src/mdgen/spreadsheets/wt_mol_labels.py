"""Recognises the words that say wt% or mol%. The choice between those two is called the basis."""

import re
import unicodedata
from typing import Any

WT, MOL, ATOMIC, UNKNOWN_UNIT = "wt%", "mol%", "at%", "an unknown kind of %"

_PERCENT = r"[\s._-]*(?:%|pct|per ?cent\w*|frac\w*|prozent)"
_IN = r"(?:\bby |\bin |%\s*\(?(?:by |in |en )?)"
#: A spelling that is missing here costs the user an option, and never gives a wrong result.
_SPELLINGS = {
    WT: [
        rf"(?:wt|weight|wgt|masse?n?|gew|масс?|вес|(?<![a-z])(?:w|ma)){_PERCENT}",  # mass percent
        r"wt(?![a-z])",  # SiO2_wt
        rf"(?<!change )(?<!gain ){_IN}(?:weight|mass|peso|poids|мас)\w*",  # by weight
        r"\b(?:w/w|m/m|g/(?:100 ?)?g)\b",
        "质量|質量|重量",
    ],
    MOL: [
        rf"(?:mol(?:e|ar)?|мол){_PERCENT}",  # mole fraction
        rf"{_IN}(?:mol(?:es?|ar|aire)?|мол\w*)\b",  # in moles
        "mol/mol|摩尔",
    ],
    ATOMIC: [rf"(?<![a-z])(?:at|atom|atomic|cation){_PERCENT}"],
    "vol%": [rf"vol(?:ume)?{_PERCENT}"],
    "ppm": [r"(?<![a-z])pp[mb]w?(?![a-z])"],
}
_PATTERNS = {basis: re.compile("|".join(each), re.IGNORECASE) for basis, each in _SPELLINGS.items()}
_ANY_BASIS = re.compile("|".join(each.pattern for each in _PATTERNS.values()), re.IGNORECASE)
#: Molar mass, molecular weight and light-weight.
_OTHER_WEIGHTS = re.compile(r"(?i)(?:mol(?:ecular|ar)?|light|low)[\s._-]*(?:wt|weight|mass)")
#: Beside a formula, or alone in a cell, one word is enough: x(SiO2), SiO2 (g).
BASIS_OF_WORD = {
    **dict.fromkeys(("w", "weight", "mass", "g", "kg"), WT),
    **dict.fromkeys(("x", "mol", "mole", "moles", "molar"), MOL),
}
#: These can stand beside a formula or a unit without changing its meaning.
PLAIN_WORDS = {"pct", "percent", "fraction", "frac", "content", "in", "of"}
_LOSS_ON_IGNITION = re.compile(
    r"(?i)(?<![a-z])l\.?o\.?i(?![a-z])|loss.on.ign|\big(?:n|nition)?\W*loss"
    r"|gl(?:ü|ue)hverlust|perte.au.feu"
)
_ANY_LOSS = re.compile(r"(?i)loss|verlust|perte")


def is_loss_on_ignition(heading: str) -> bool:
    """Whether a heading names what an analysed sample lost on heating. That is not in the glass."""
    return bool(_LOSS_ON_IGNITION.search(heading))


def stated_bases(text: Any) -> frozenset[str]:
    """Those of wt%, mol%, at%, vol% and ppm that a text mentions."""
    if not isinstance(text, str):
        return frozenset()
    plain = _OTHER_WEIGHTS.sub(" ", unicodedata.normalize("NFKC", text))
    return frozenset(basis for basis, pattern in _PATTERNS.items() if pattern.search(plain))


def unit_bases(text: Any) -> frozenset[str] | None:
    """The bases in a cell that is nothing but a unit, such as ``(wt%)``.

    The set is empty for a unit with no basis, such as ``%``. Any other cell gives None.
    """
    if not isinstance(text, str):
        return None
    bases = set(stated_bases(text))
    words = [word.lower() for word in words_of(without_bases(text))]
    for word in words:
        if word in BASIS_OF_WORD:
            bases.add(BASIS_OF_WORD[word])
        elif word not in PLAIN_WORDS:
            return None
    return frozenset(bases) if bases or words or "%" in text else None


def general_bases(text: Any) -> frozenset[str]:
    """The bases that a title, a note or a sample's name gives to amounts in general.

    ``Glasses (wt%)`` does so. ``Doped with 1 mol% Er2O3``, ``Converted from wt%`` and
    ``LOI in wt%`` speak of something else.
    """
    if not isinstance(text, str):
        return frozenset()
    plain = unicodedata.normalize("NFKC", text[:1000])
    bases: set[str] = set()
    for clause in re.split(r"[;,] ", plain):
        if is_loss_on_ignition(clause) or _ANY_LOSS.search(clause):
            continue
        for match in _ANY_BASIS.finditer(_OTHER_WEIGHTS.sub(" ", clause)):
            before = match.string[: match.start()]
            if not re.search(r"(?i)(?:(?<![a-z0-9])[0-9]+|\bfrom|\bnot(?: in)?) ?$", before):
                bases |= stated_bases(match[0])
    return frozenset(bases)


def closing_bases(text: str) -> frozenset[str]:
    """The bases with which a text ends, as ``Glass 1 mol%`` and ``A (wt%)`` do."""
    plain = unicodedata.normalize("NFKC", text[-200:]).rstrip(")] ")
    closing = [match for match in _ANY_BASIS.finditer(plain) if match.end() == len(plain)]
    return stated_bases(closing[0][0]) if closing else frozenset()


def without_bases(text: str) -> str:
    """`text` with a space in place of each mention of a basis."""
    return _ANY_BASIS.sub(" ", text)


def words_of(text: str) -> list[str]:
    """The runs of letters and digits in `text`. A decimal point does not end one."""
    return re.findall(r"[^\W_]+(?:\.[0-9]+)?", text)
