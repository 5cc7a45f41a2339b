"""The shipped SciGlass extract, and the code that builds it. Nothing here downloads."""

import io
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from mdgen import InputError, load_campaign
from mdgen.chemistry.oxide_table import modelled_oxides
from mdgen.dataset.dataframes import oxide_columns
from mdgen.experiments.sciglass import EXTRACT, distances_mol_percent, load_sciglass
from mdgen.experiments.sciglass_extract import build_sciglass_extract, extract_table
from mdgen.files import BUNDLED

PROPERTIES = ["density_g_cm3", "young_GPa", "shear_GPa"]


@pytest.fixture(scope="module")
def measured():
    return load_sciglass()


def test_the_extract_has_the_tables_oxides_and_whole_rows(measured):
    oxides = set(modelled_oxides())
    assert set(oxide_columns(measured)) == oxides
    assert np.allclose(measured[list(oxides)].sum(axis=1), 100)
    assert measured[PROPERTIES].notna().any(axis=1).all()
    assert measured["publication"].str.fullmatch(r".+ \d{4}").all()
    assert "Open Database License" in (EXTRACT.parent / "NOTICE").read_text()


def test_the_domain_of_hu_2020_has_the_documented_rows(measured):
    additives = "Li2O Na2O K2O CaO SrO Al2O3 Y2O3 La2O3 Ce2O3 Eu2O3 Er2O3 ZrO2"
    others = measured[oxide_columns(measured)].drop(columns=["SiO2", *additives.split()])
    domain = measured[~others.any(axis=1) & measured["SiO2"].between(50, 100, "left")]
    assert domain[PROPERTIES].count().tolist() == [4893, 1024, 608]
    # Li2O-SiO2 moduli that the paper names as outliers are still there.
    assert domain.loc[domain["Li2O"] > 25, "shear_GPa"].min() == pytest.approx(5.71, abs=0.005)


def test_silica_has_its_handbook_values(measured):
    silica = measured.loc[measured["SiO2"] == 100, PROPERTIES].median()
    assert silica.tolist() == pytest.approx([2.20, 72.5, 31.2], rel=0.02)


def test_distance_is_the_share_to_replace_and_needs_every_oxide():
    rows = pd.DataFrame({"SiO2": [95, 93, 94, 100], "TiO2": [5, 7, 3, 0], "CaO": [0, 0, 3, 0]})
    assert distances_mol_percent(rows, "95SiO2-5TiO2").tolist() == pytest.approx([0, 2, 3, np.inf])
    assert np.isinf(distances_mol_percent(rows, "95SiO2-5K2O")).all()


def test_every_pilot_glass_has_a_measured_density_nearby(measured):
    dense = measured.dropna(subset="density_g_cm3")
    for glass in load_campaign(BUNDLED / "workflow/campaigns/pilot.yaml").glasses:
        assert distances_mol_percent(dense, glass.nominal).min() <= 2, glass.nominal


@pytest.fixture
def source(tmp_path):
    """A zip file laid out as the real source is. A group is name, molar mass, wt% and mol%."""
    glasses = [
        ("SiO2|60|74.4|75|Na2O|62|25.6|25", "2.43\t59\t24"),
        ("SiO2|60|100|100", "\t500\t"),  # nonsense, and kept
        ("SiO2|60|99.7|100|R2O3|0|0.3|0", "2.2\t\t"),
        ("SiO2|60|95|100|R2O3|0|5|0", "2.2\t\t"),
        ("SiO2|60|99.6|99.9|PbO|223|0.4|0.1", "2.2\t\t"),
        ("SiO2|60|100|64", "2.2\t\t"),
        ("SiO2|60|75|75|Na2O|62|0.1|0.1|Na2O|62|25|24.9", "2.2\t\t"),
        ("SiO2|60|100|100", "\t\t"),
    ]
    tables = {
        "select_SciGK": ["KOD\tGLASNO\tDENSITY\tMOD_UNG\tMOD_SDV\tAuthor\tYear"]
        + [f'7\t{i}\t{values}\t"Name A. "\t1990' for i, (_, values) in enumerate(glasses)],
        "select_Gcomp": ["Kod\tGlasNo\tComposition"]
        + [f'7\t{i}\t"|{groups}|"'.replace("|", "\x7f") for i, (groups, _) in enumerate(glasses)],
    }
    with ZipFile(tmp_path / "source.whl", "w") as outer:
        for name, lines in tables.items():
            with ZipFile(packed := io.BytesIO(), "w") as inner:
                inner.writestr("table.csv", "\r\n".join(lines))
            outer.writestr(f"glasspy/data/datafiles/{name}.csv.zip", packed.getvalue())
    return tmp_path / "source.whl"


def test_rows_are_chosen_by_composition_and_never_by_value(source):
    table = extract_table(source, ["SiO2", "Na2O"])
    assert table["glass_id"].tolist() == [0, 1, 2]
    assert table.iloc[0].tolist() == [7, 0, "Name A. 1990", 75, 25, 2.43, 24, 59]
    assert table.loc[0, "young_GPa"] == 59
    assert table.loc[1, "young_GPa"] == 500


def test_another_source_is_refused_and_nothing_is_written(source, tmp_path):
    with pytest.raises(InputError, match="SHA-256"):
        build_sciglass_extract(tmp_path / "out.csv.gz", source)
    assert not (tmp_path / "out.csv.gz").exists()
