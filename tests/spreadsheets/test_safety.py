"""A table is read as the glasses that it holds, or is refused. It is never read as others."""

import csv
import random
import re
from itertools import zip_longest
from zipfile import ZipFile

import pandas as pd
import pytest
import xlwt
from openpyxl import Workbook

from mdgen import InputError, read_compositions

# From a handbook, so that the conversion is checked too.
MOLAR_MASSES = {
    **{"SiO2": 60.084, "B2O3": 69.62, "Al2O3": 101.961, "Na2O": 61.979, "K2O": 94.196},
    **{"CaO": 56.077, "MgO": 40.304, "BaO": 153.326, "PbO": 223.2, "Fe2O3": 159.688},
}
LABELS = {
    "wt": ["wt%", "wt.%", "mass %", "% by weight", "Gew.-%", "% m/m"],
    "mol": ["mol%", "mol. %", "mole percent", "Mol-%"],
}
UNKNOWN_LABELS = ["%", "w/o", "hm.%", "paino-%", "% wag."]
#: Each names a basis, but not that of the amounts.
DECOYS = ["Doped with 1 {} of erbium", "LOI in {}", "Converted from {}", "Series 2 {}"]
SUBSCRIPTS = str.maketrans("23", "₂₃")


def save(path, rows, separator=",", encoding="utf-8"):
    if path.suffix == ".xlsx":
        book = Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    elif path.suffix == ".xls":
        book = xlwt.Workbook()
        page = book.add_sheet("melts")
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                page.write(number, column, cell)
        book.save(path)
    elif path.suffix == ".ods":
        pd.DataFrame(zip_longest(*rows)).T.to_excel(path, header=False, index=False, engine="odf")
    else:
        with path.open("w", encoding=encoding, newline="") as stream:
            csv.writer(stream, delimiter=separator).writerows(rows)
    return path


def random_table(draw):
    """Known glasses in mole fractions, their rows, their basis, and whether the rows state it."""
    oxides = ["SiO2", *draw.sample(sorted(set(MOLAR_MASSES) - {"SiO2"}), draw.randint(2, 5))]
    draw.shuffle(oxides)
    basis, other = draw.sample(["wt", "mol"], 2)
    place = draw.choice(["headings", "first", "title", "units", "corner", "column", "nowhere"])
    is_known = draw.random() < 0.75
    label = draw.choice(LABELS[basis] if is_known else UNKNOWN_LABELS)

    names = {
        oxide: draw.choice([oxide, oxide.upper(), oxide.translate(SUBSCRIPTS)]) for oxide in oxides
    }
    if "Fe2O3" in names:
        names["Fe2O3"] = draw.choice(["Fe2O3", "TFe2O3", "Fe2O3T", "Fe2O3 (total)"])
    labelled = {"headings": oxides, "first": oxides[:1]}.get(place, [])
    header = [f"Sample ({label})" if place == "corner" else "Sample"]
    header += [f"{names[x]} ({label})" if x in labelled else names[x] for x in oxides]
    ratio = "/".join(oxides[:2])
    extras = {"Density (g/cm3)": 2.5, "Tg": 550, "Total": 100, ratio: 0.3, "Colour": "blue"}
    extras = dict(draw.sample(sorted(extras.items()), draw.randint(0, 3)))
    extras |= {"Unit": label} if place == "column" else {}
    rows = [[*header, *extras]]
    if place == "units":
        rows.append(["", *[label] * len(oxides), *[""] * len(extras)])

    glasses = []
    whole = draw.choice([100, 100, 1])
    for number in range(draw.randint(1, 4)):
        moles = {x: draw.uniform(50, 70) if x == "SiO2" else draw.uniform(2, 15) for x in oxides}
        absent = draw.choice([None, *(x for x in oxides if x != "SiO2")])
        moles = {x: amount for x, amount in moles.items() if x != absent}
        glasses.append({x: amount / sum(moles.values()) for x, amount in moles.items()})
        given = {x: n * (MOLAR_MASSES[x] if basis == "wt" else 1) for x, n in moles.items()}
        cells = {x: round(whole * amount / sum(given.values()), 5) for x, amount in given.items()}
        if whole == 100 and draw.random() < 0.2:
            cells["SiO2"] = "bal."
        nothing = draw.choice(["", "-", 0, "n.d.", "<LOD"])
        rows.append([f"G-{number}", *(cells.get(x, nothing) for x in oxides), *extras.values()])

    if draw.random() < 0.3:
        rows = [list(column) for column in zip(*rows, strict=True)]
    if place == "title":
        rows = [[f"Table 1. Compositions ({label})"], [], *rows]
    if draw.random() < 0.3:
        rows += [[], [draw.choice(DECOYS).format(draw.choice(LABELS[other][:2]))]]
    return glasses, rows, basis, is_known and place != "nowhere"


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_random_layouts_bases_and_labels_never_give_another_glass(tmp_path, seed):
    draw = random.Random(seed)
    for _ in range(150 if seed else 40):
        glasses, rows, basis, states_basis = random_table(draw)
        suffix = draw.choice([".csv"] * 6 + [".txt", ".xlsx", ".xls", ".ods"])
        separator = draw.choice(",;\t")
        if suffix == ".csv" and draw.random() < 0.3:
            rows = [[str(x).replace(".", ",") if type(x) is float else x for x in r] for r in rows]
        encoding = draw.choice(["utf-8", "utf-8-sig", "utf-16"])
        path = save(tmp_path / f"table{suffix}", rows, separator, encoding)

        tables = [read_compositions(path, **{basis: True}, normalise=draw.random() < 0.3)]
        if states_basis:
            tables.append(read_compositions(path))
            with pytest.raises(InputError, match=r"says wt%, but .* says mol%"):
                read_compositions(path, wt=basis != "wt", mol=basis != "mol")
        else:
            with pytest.raises(InputError, match="does not say whether"):
                read_compositions(path)
        for table in tables:
            expected = [pytest.approx(glass, abs=1e-4) for glass in glasses]
            assert [dict(glass) for glass in table.compositions()] == expected, rows


@pytest.fixture
def read(tmp_path):
    def from_text(text, encoding="utf-8", **options):
        (tmp_path / "glasses.csv").write_text(text, encoding=encoding)
        return read_compositions(tmp_path / "glasses.csv", **options)

    return from_text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SiO2,Na2O,LOI (wt%)\n80,20,1\n", "does not say"),
        ("SiO2,Na2O,Er2O3 (mol%)\n79,20,1\n", "does not say"),
        ("Glasses in wt% and mol%\nSiO2,Na2O\n80,20\n", "does not say"),
        ("SiO2,Na2O,Glass content (wt%)\n80,20,95\n", "does not say"),
        ("SiO2,Na2O\n80,20\n* Water in wt%\n", "does not say"),
        ("Sample (wt%),SiO2,Na2O\nA,80,20\nA (mole fraction),80,20\n", "row 3: .* says mol%"),
        ("Ge,Se\n20,80\n", "wt% or atomic %"),
        ("SiO2 (wt%),Na2O (mol%)\n80,20\n", r"'SiO2 \(wt%\)' says wt%, but .*Na2O.* mol%"),
        ("SiO2,Na2O,unit\n80,20,wt%\n80,20,\n", "row 3: unlike other rows"),
        ("Sample (wt%),SiO2,Na2O\nA,80,20\nA mol%,80.5,19.5\n", "row 3: .* says mol%"),
        ("id,SiO2,Na2O\n,wt%,wt%\nA,80,20\nmol%,,\nA,80.5,19.5\n", "row 4 says mol%"),
    ],
)
def test_a_doubtful_basis_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, elements=None)


def test_a_data_frame_is_molar_unless_it_hints_otherwise():
    assert read_compositions(pd.DataFrame({"SiO2": [60], "BaO": 40})).labels() == ["60SiO2-40BaO"]
    for headings in (["SiO2 (hm.%)", "BaO", "CaO"], ["SiO2", "BaO", "CaO (wt%)"]):
        with pytest.raises(InputError, match="does not say"):
            read_compositions(pd.DataFrame([[60, 39, 1]], columns=headings))


@pytest.mark.parametrize(
    ("text", "options", "label"),
    [
        ("SiO2,Na2O,FeOT\n70,20,10", {}, "70SiO2-20Na2O-10FeO"),
        ("SiO2,Na2O,FeO*\n70,20,10", {}, "70SiO2-20Na2O-10FeO"),
        ("SiO2,Na2O,ΣFe2O3\n70,20,10", {}, "70SiO2-20Na2O-10Fe2O3"),
        ("SiO2,FeO,Fe2O3,FeO*\n70,20,10,29", {"normalise": True}, "70SiO2-20FeO-10Fe2O3"),
        ("SiO2,Na2O,CaO\nbal.,20,10†", {}, "70SiO2-20Na2O-10CaO"),
        ("SiO2 (%),Er2O3\nbalance,0.5", {}, "99.5SiO2-0.5Er2O3"),
        ("SiO2,Na2O,CaO,MgO,BaO\n70,30,<DL,< LOQ,BLD", {}, "70SiO2-30Na2O"),
        ("SiO2,Na2O,CaO activity\n70,30,0.5", {}, "70SiO2-30Na2O"),
        ("CaO,Na2O,SiO2 (mol%)\n10,20,70", {"mol": False}, "70SiO2-20Na2O-10CaO"),
        ("glass\n70SiO2-30Na2O [12]", {}, "70SiO2-30Na2O"),
        ("SiO2,Na2O,LOI,Density,Wear (none)\n63,27,9,2.5,3", {"normalise": True}, "70SiO2-30Na2O"),
        ("SiO2,Na2O\n70,30\nSiO2,Na2O\n70,30", {}, "70SiO2-30Na2O"),
    ],
)
def test_ordinary_notations(read, text, options, label):
    assert set(read(text, **{"mol": True} | options).labels()) == {label}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SiO2,Na2O,Alumina,LOI\n70,16,12,0.4", "% Alumina"),
        ("SiO2,Na2O,Alumina\n79.2,20,0.5", "Alumina"),
        ("SiO2,Na2O,Alumina\n140,60,30", "Alumina"),
        ("SiO2,Na2O,Alumina\nbal.,20,5", "5% Alumina"),
        ("SiO2,Na2O,Alumina\n70,20,30", "Alumina"),
        ("SiO2,Na2O,Total iron\n70,20,10", "Total iron"),
        ("SiO2,CaO,Na2O+K2O\n70,15,14", r"Na2O\+K2O"),
        ("SiO2,FeO,TFe2O3\n85,5,10", "count some of it twice"),
        ("SiO2,Na2O\n70,30\n725,27.5", "row 3: the amounts total 752.5"),
        ("SiO2,Na2O\n0.7,0.3\n0.004,0.002", "row 3: the amounts total 0.006"),
        ("SiO2,Na2O,CaO\nbal.,bal.,10", "both SiO2 and Na2O"),
        ("SiO2,Na2O\nbal.,0.3", "rest to 1 or to 100"),
        ("SiO2,Na2O,CaO\n70,20,1²", "CaO is not a number"),
        ("id,SiO2,Na2O\na,70,30\nid,SiO2,K2O\nb,70,30", "row 3 is a second header"),
        ("Si,Na,Ca,S\n70,20,9.8,0.2", "headings are elements"),
    ],
)
def test_scaling_hides_nothing(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, mol=True, normalise=True, elements=None)


@pytest.mark.parametrize("cell", ["2,495.5", "2.495,5", "2\u00a0495,5", "2'495.5"])
def test_marks_between_thousands(read, cell):
    assert read(f"SiO2;Na2O;rho\n80;20;{cell}\n", mol=True).numbers("rho") == [2495.5]


@pytest.mark.parametrize("rows", ["79,5;20,5;2.495", "79,5;20,5;2,495\n80;20;2,390.5"])
def test_a_mark_that_could_mean_thousands_is_refused(read, rows):
    with pytest.raises(InputError, match=r"row 2: .* decimals or thousands"):
        read(f"SiO2;Na2O;rho\n{rows}\n", mol=True).numbers("rho")


def test_a_faulty_row_does_not_hide_a_column_from_the_others(read):
    table = read("SiO2,Na2O,Alumina\n80,19.2,0.8\n80,20,\n50,20,0.8\n", mol=True, strict=False)
    assert table.labels() == ["", "80SiO2-20Na2O", ""]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_every_encoding_of_excel_keeps_every_letter(read, encoding):
    table = read("id,SiO2,Na2O,CaO\nMüller,72 ± 1,28,–\n", encoding, mol=True)
    assert (table.labels(), table.columns["id"]) == (["72SiO2-28Na2O"], ["Müller"])


def test_an_error_in_an_old_workbook_is_not_zero(tmp_path):
    book = xlwt.Workbook()
    page = book.add_sheet("melts")
    for column, (heading, amount) in enumerate({"SiO2": 80, "Na2O": 19.5}.items()):
        page.write(0, column, heading)
        page.write(1, column, amount)
    page.write(0, 2, "CaO")
    page.row(1).set_cell_error(2, "#REF!")
    book.save(tmp_path / "old.xls")
    with pytest.raises(InputError, match="CaO is not a number: '#REF!'"):
        read_compositions(tmp_path / "old.xls", mol=True)


def test_stored_values_of_formulas_are_read(tmp_path):
    """The two formulas get the values that Excel would store: a number, and empty text."""
    rows = [["SiO2", "Na2O", "CaO"], [80, "=100-A2", '=""']]
    with (
        ZipFile(save(tmp_path / "new.xlsx", rows)) as new,
        ZipFile(tmp_path / "saved.xlsx", "w") as saved,
    ):
        for name in new.namelist():
            content = re.sub(rb"(100-A2</f>)<v ?(/>|></v>)", rb"\1<v>20</v>", new.read(name))
            saved.writestr(name, content.replace(b'<c r="C2"', b'<c r="C2" t="str"'))
    assert read_compositions(tmp_path / "saved.xlsx", mol=True).labels() == ["80SiO2-20Na2O"]
