"""Writes a fitted potential as a file that people can read."""

from pathlib import Path
from typing import Any

import yaml

from mdgen.files import atomic_write
from mdgen.forcefield.potential import Potential
from mdgen.simulate.protocol import Protocol

_HEADING = "# Written by mdgen fit. Units are eV, Å and e.\n"


def write_potential(potential: Potential, path: Path) -> None:
    """With its numbers to six figures, which is far finer than a fit can tell."""
    content = _rounded(potential.model_dump(mode="json", exclude_defaults=True))
    for name, species in content["species"].items():
        if "O" in potential.fixed_charges_e:  # rounded charges would not add up to zero
            species["charge_e"] = potential.species[name].charge_e
    _write_yaml(content, path)


def write_protocol(protocol: Protocol, path: Path) -> None:
    """For a potential that was fitted with a protocol of the user's own."""
    _write_yaml(protocol.model_dump(mode="json", exclude_defaults=True), path)


def _write_yaml(content: dict[str, Any], path: Path) -> None:
    text = yaml.safe_dump(
        content, sort_keys=False, default_flow_style=None, allow_unicode=True, width=100
    )
    with atomic_write(path) as scratch:
        scratch.write_text(_HEADING + text, encoding="utf-8")


def _rounded(content: Any) -> Any:
    if isinstance(content, dict):
        return {key: _rounded(value) for key, value in content.items()}
    return float(f"{content:.6g}") if isinstance(content, float) else content
