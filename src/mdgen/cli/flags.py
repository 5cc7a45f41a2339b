"""How the command line writes the keyword arguments that an error names."""

from collections.abc import Mapping

#: The keyword arguments whose flag is not simply their name with dashes.
_FLAGS = {
    "minimum": "--min",
    "maximum": "--max",
    "runs": "--run",
    "columns": "--column",
    "cutoffs_A": "--cutoff",
    "r_max_A": "--r-max",
    "cell_A": "--cell",
    "valences": "--valence",
}


def as_flag(name: str, value: object) -> str:
    """A setting as it is typed in a shell, such as ``--wt`` or ``--max density=2.6``."""
    flag = _FLAGS.get(name, "--" + name.replace("_", "-"))
    if value is None or value is True:
        return flag
    if isinstance(value, Mapping):
        return " ".join(f"{flag} {key}={_typed(each)}" for key, each in value.items())
    if isinstance(value, list):
        return f"{flag} {','.join(map(_typed, value))}"
    return f"{flag} {_typed(value)}"


def _typed(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
