"""Reads the ways in which glass scientists write a composition."""

import re
import unicodedata

from mdgen.errors import InputError

MAX_CHARACTERS = 2000

_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—―−", "-"))
_FOOTNOTE_MARKS = "*∗†‡§ᵃᵇᶜᵈᵉ"
_CITATION = re.compile(r"\[[0-9][0-9, –-]*\]$")
_BASIS = re.compile(r"(?:\bin )?(?:(?P<weight>wt|weight|mass)|mole?)\.? ?%", re.IGNORECASE)
_EMPTY_BRACKETS = re.compile(r"[(\[] *[)\]]")

_NUMBER = r"(?:[0-9]+(?:[.,][0-9]+)?|\.[0-9]+)"
# With *+ an oxide keeps all of its digits, so SiO230Na2O is refused and not split by a guess.
_OXIDE = r"[A-Za-z][A-Za-z0-9]*+"
# In these two, (?(bracket)A|B) means A if the oxide began with a bracket, and otherwise B.
_AMOUNT_FIRST = re.compile(
    rf"""
    (?P<amount>{_NUMBER}) \ ?%?\ ?                        # 70 or 70 %
    (?P<bracket>\()? (?P<oxide>{_OXIDE}) (?(bracket)\))   # SiO2 or (SiO2)
    """,
    re.VERBOSE,
)
_OXIDE_FIRST = re.compile(
    rf"""
    (?P<bracket>\()? (?P<oxide>{_OXIDE})
    (?(bracket) \)\ ? | (?:\ ?[:=]\ ?|\ ) )               # (SiO2)70, SiO2: 70 or SiO2 70
    (?P<amount>-?{_NUMBER}) (?:\ ?%)?
    """,
    re.VERBOSE,
)
_SEPARATOR = re.compile(r" ?[-+,;*/·•∙⋅・]? ?(?P<minus>-)?")


def read_amounts(text: str) -> tuple[list[tuple[str, float]], bool | None]:
    """Split `text` into (oxide, amount) pairs, which are not checked here.

    Returns
    -------
    amounts
        In the order written.
    wt
        True if the text says wt%, False if it says mol%, and None if it says neither.
    """
    plain, wt = split_basis(text)
    if not plain:
        raise InputError("it names no oxide")
    if re.fullmatch(_OXIDE, plain):
        return [(plain, 100.0)], wt
    return _split_terms(plain), wt


def split_basis(text: str) -> tuple[str, bool | None]:
    """Take ``wt%`` or ``mol%`` out of a composition, and write the rest in plain characters.

    The second result is as for `read_amounts`.
    """
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"a composition has at most {MAX_CHARACTERS} characters")
    plain = unicodedata.normalize("NFKC", without_footnote_mark(text.strip()))
    plain = " ".join(plain.translate(_DASHES).split())
    says_weight = {bool(match["weight"]) for match in _BASIS.finditer(plain)}
    if len(says_weight) > 1:
        raise InputError("it mixes wt% and mol%")
    plain = _EMPTY_BRACKETS.sub(" ", _BASIS.sub(" ", plain))
    plain = " ".join(plain.split()).strip(" ,;:")
    wt = says_weight.pop() if says_weight else None
    return without_footnote_mark(plain), wt


def without_footnote_mark(text: str) -> str:
    """`text` without the ``*``, ``†`` or ``[12]`` that follows it. A mark alone stays."""
    bare = _CITATION.sub("", text).rstrip(_FOOTNOTE_MARKS + " ")
    return bare or text


def _split_terms(plain: str) -> list[tuple[str, float]]:
    """Read one term after another.

    A dash separates terms. It is a minus sign if it starts the text or follows another separator.
    """
    pattern = _OXIDE_FIRST if _OXIDE_FIRST.match(plain) else _AMOUNT_FIRST
    negative = plain.startswith("-")
    position = 1 if negative else 0
    terms: list[tuple[str, float]] = []
    separators: list[str] = []
    while True:
        term = pattern.match(plain, position)
        if not term:
            raise _unreadable(plain, position)
        amount = float(term["amount"].replace(",", "."))
        terms.append((term["oxide"], -amount if negative else amount))
        if term.end() == len(plain):
            break
        separator = _SEPARATOR.match(plain, term.end())
        assert separator is not None  # All of its parts are optional.
        if not separator[0] and not term["bracket"]:
            raise _unreadable(plain, term.end())
        separators.append(separator[0])
        negative = bool(separator["minus"])
        position = separator.end()

    # In "70SiO2 20Na2O -10CaO" it is spaces that separate, so the dash is a minus sign.
    if not all("-" in each for each in separators):
        for index, before in enumerate(separators, start=1):
            if before == " -":
                oxide, amount = terms[index]
                terms[index] = (oxide, -amount)
    return terms


def _unreadable(plain: str, position: int) -> InputError:
    where = f"cannot read '{plain[position:]}'" if plain[position:] else "it ends in a separator"
    return InputError(f"{where}; give every oxide an amount, as in 70SiO2-20Na2O-10CaO")
