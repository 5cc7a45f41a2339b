"""Decides which measured property a column's heading names, and in which unit.

A heading counts only if every word of it is understood. So ``Longitudinal elastic modulus`` and
``Density at 1200 °C`` name no property, although each holds the name of one.
"""

import re
import unicodedata
from collections.abc import Collection

from mdgen.errors import InputError
from mdgen.properties import PROPERTIES, Conversion, Property

#: A symbol that may stand before or after a name, as in "Young's modulus, E".
_SYMBOL = "(?:rho|nu|[ρdeygkbνvμ])"
#: What a heading may add without changing its meaning.
_HARMLESS = re.compile(
    r"""
      \[ [0-9][0-9,\ –-]* \]                                # a citation: [4]
    | (?:±|\+/-) \ ? [0-9][0-9.,]*                          # the precision: ± 0.01
    | (?<![0-9]) (?:2[0-5]\ ?°?\ ?c | (?:29[0-9]|300)\ ?k) (?![a-z])    # room temperature
    | (?<![a-z]) (?:
          measured | meas | experimental | expt? | mean | average | avg | value
        | in(?!3) | at | rt | room\ temperature
        | annealed | after\ annealing | as[\ -]cast
        | archimedes | pycnometer | ultrasonic | brillouin | rus
      ) (?![a-z])
    """,
    re.VERBOSE,
)
#: Signs that change the meaning: an error bar, a percentage, a storage or reduced modulus.
_MEANINGFUL_SIGN = re.compile(r"±|\+/?-|%|(?<![a-z])[egk]['′″’\"*]")


def property_and_unit(heading: str, keys: Collection[str]) -> tuple[str, Conversion] | None:
    """The key of the property under `heading`, and the conversion to mdgen's unit.

    A column of anything but the properties `keys` gives None.

    Raises
    ------
    InputError
        If the heading names a property, but gives it in an unknown unit.
    """
    text = _plain(heading)
    if _MEANINGFUL_SIGN.search(text):
        return None
    candidates = [PROPERTIES[key] for key in keys]
    for known in candidates:
        for name, conversion in _splits_into_name_and_unit(text, known):
            if _is_name_of(known, name):
                return known.key, conversion

    name, _, bracketed = text.replace("[", "(").partition("(")
    name = _letters(name)
    for known in candidates:
        # One letter is no sure name, for E (eV) is an energy.
        if len(name) > 2 and _is_name_of(known, name) and _is_unknown_unit(bracketed, known):
            raise _unknown_unit(heading, known)
    return None


def unit_in(heading: str, known: Property) -> Conversion:
    """The unit of a column that the user has said to hold the property `known`."""
    text = _plain(heading)
    spellings = known.unit.spellings
    pieces = [_letters(piece) for piece in re.split(r"[(\[,)\]]", text)]
    for piece in reversed(pieces):
        if piece and piece in spellings:
            return spellings[piece]
    last_word = _letters(re.split(r"[\s_]", text.strip())[-1])
    if last_word in spellings:
        return spellings[last_word]
    if "" not in spellings or _is_unknown_unit(text.partition("(")[2], known):
        raise _unknown_unit(heading, known)
    return spellings[""]


def _plain(heading: str) -> str:
    """A heading in lower case, without the words that do not matter."""
    text = unicodedata.normalize("NFKC", heading[:200]).lower().replace("é", "e")
    return _HARMLESS.sub(" ", text)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def _splits_into_name_and_unit(text: str, known: Property) -> list[tuple[str, Conversion]]:
    """For each unit that `text` ends in, the letters before it. The longest unit comes first."""
    letters = _letters(text)
    spellings = known.unit.spellings
    units = [unit for unit in sorted(spellings, key=len, reverse=True) if letters.endswith(unit)]
    return [(letters.removesuffix(unit), spellings[unit]) for unit in units]


def _is_name_of(known: Property, letters: str) -> bool:
    if re.fullmatch(known.headings, letters):
        return True
    with_symbol = f"{_SYMBOL}?(?:{known.headings}){_SYMBOL}?"
    # Two symbols, as in K/G, are not a name with its symbol.
    return len(letters) >= 5 and bool(re.fullmatch(with_symbol, letters))


def _is_unknown_unit(bracketed: str, known: Property) -> bool:
    """Whether the text in brackets is an unknown unit, and not a word like "calculated"."""
    looks_like_a_unit = re.search(r"/|pa\b", bracketed)
    spellings = [unit for unit in known.unit.spellings if unit]
    return bool(looks_like_a_unit) and not any(unit in _letters(bracketed) for unit in spellings)


def _unknown_unit(heading: str, known: Property) -> InputError:
    return InputError(f"the unit in the heading '{heading}' is unknown: write {known.unit.advice}")
