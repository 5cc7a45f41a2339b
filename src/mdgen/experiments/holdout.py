"""Which of SciGlass's publications and chemical systems are kept from fitting.

Both rules are hashes of names, so no measured value and no choice of ours decides on a row.
They must never change: a score is blind only while nothing has been fitted to its glasses.
"""

import hashlib
from collections.abc import Iterable
from typing import Literal

Split = Literal["training", "validation", "test"]

#: An oxide belongs to a glass's chemical system from this amount up.
SYSTEM_FROM_MOL_PERCENT = 1.0


def publication_split(publication: str) -> Split:
    """A fifth of publications are for the test, a tenth for validation, the rest for training.

    Parameters
    ----------
    publication
        First author and year, as in the ``publication`` column. Only letters and digits count.
    """
    name = "".join(character for character in publication.lower() if character.isalnum())
    tenth = _hash(name) % 10
    if tenth < 2:
        return "test"
    return "validation" if tenth == 2 else "training"


def is_held_out_system(oxides: Iterable[str]) -> bool:
    """Whether no glass of exactly these oxides may be fitted to, whoever published it.

    That holds for an eighth of the systems with three oxides or more.
    """
    names = sorted(oxides)
    return len(names) >= 3 and _hash("-".join(names)) % 8 == 0


def _hash(text: str) -> int:
    return int(hashlib.sha256(text.encode()).hexdigest(), 16)
