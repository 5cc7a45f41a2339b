import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from mdgen import InputError, parse_composition
from mdgen.chemistry.element_glasses import parse_elements
from mdgen.spreadsheets.read_compositions import read_compositions
from mdgen.spreadsheets.write_table import write_table

MOLAR = ["72.5SiO2-17.5Na2O-10CaO", "80SiO2-20Na2O"]
# The same amounts by weight, by hand from molar masses of 60.083, 61.979 and 56.077 g/mol.
WEIGHED = ["72.37SiO2-16.93Na2O-10.7CaO", "80.49SiO2-19.51Na2O"]
ROWS = "72.5,17.5,10\n80,20,0\n"
NAMED = "a,72.5,17.5,10\nb,80,20,0\n"


@pytest.fixture
def read(tmp_path):
    def from_text(text, name="glasses.csv", **options):
        (tmp_path / name).write_text(text, encoding="utf-8", newline="")
        options.setdefault("mol", not options.get("wt"))
        return read_compositions(tmp_path / name, **options)

    return from_text


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            page = book.create_sheet(name)
            for row in rows:
                page.append(row)
        book.save(tmp_path / "glasses.xlsx")
        return tmp_path / "glasses.xlsx"

    return save


@pytest.mark.parametrize(
    "text",
    [
        "SiO2,Na2O,CaO\n" + ROWS,
        "\ufeffSiO₂,na2o,CAO\r72.5,17.5,10\r80,20,",
        "SiO2_mol%,Na2O (mol. %),x(CaO)\n" + ROWS,
        "Light-weight glasses under 2.5 g/cm3\nSiO2,Na2O,CaO\n-,-,-\n" + ROWS,
        "xSiO2,Na 2 O,CaO content\n" + ROWS,
        "SiO2,Na2O,CaO,Total\n72.5,17.5,10,100\n\n,,,\n80,20,–,100\n",
        "SiO2;Na2O;CaO\n72,5;17,5;10\n80;20;n.d.\n",
        'SiO2,Na2O,CaO\n"72,5","17,5",10\n80,20,<0.01\n',
        "sep=;\nSiO2;Na2O;CaO\n72.5;17.5;10\n80;20\n",
        "SiO2\tNa2O\tCaO\n0,725\t0,175\t0,1\n0,8\t0,2\t\n",
        "SiO2,Na2O,CaO\n72.5%,17.5 ± 0.2,10.0(1)\n8E1,20,NA\n",
        "Na2O glasses, 2024\n\nSiO2,Na2O,CaO\nmol%,mol%,mol%\n" + ROWS,
        "Oxide,a,b\nSiO2,72.5,80\nNa2O,17.5,20\nCaO,10,-\nTotal,100,100\n",
        "72.5SiO2-17.5Na2O-10CaO\n80SiO2-20Na2O\n",
        "72,5SiO2-17,5Na2O-10CaO\n80 SiO2, 20 Na2O\n",
        "No,Glass,Na2O\n1,72.5SiO2-17.5Na2O-10CaO,17.5\n2,0.8SiO2-0.2Na2O,20\n",
        "name,glass\nNS2,72.5SiO2-17.5Na2O-10CaO\nNS4,80SiO2-20Na2O\n",
        "SiO2,Na2O,CaO,SO3,Mol. wt\n72.5,17.5,10,,60\n80,20,0,0,60\n",
        "SiO2 (mol%),Na2O,CaO,LOI (wt%)\n72.5,17.5,10,1\n80,20,0,1\n",
        ",mol%,,,wt%,,\nid,SiO2,Na2O,CaO,SiO2,Na2O,CaO\n"
        "a,72.5,17.5,10,72.6,18.1,9.3\nb,80,20,,79.5,20.5,\n",
    ],
)
def test_tables_as_people_keep_them(read, text):
    assert read(text, known=["SiO2", "Na2O", "CaO"]).labels() == MOLAR


@pytest.mark.parametrize(
    "text",
    [
        "SiO2 (wt%),Na2O (wt%),CaO (wt%)\n" + ROWS,
        "SiO2_wt,Na2O,CaOwt%\n" + ROWS,
        "w(SiO2),wNa2O,CaO / % m/m\n" + ROWS,
        "SiO2 (g),Na2O (g),CaO (g)\n" + ROWS,
        "Table 1. Compositions by weight\n\nSiO2,Na2O,CaO\n" + ROWS,
        "Zusammensetzung in Gew.-%\nSiO2,Na2O,CaO\n" + ROWS,
        "SiO2,Na2O,CaO\n[wt.%],[wt.%],[wt.%]\n" + ROWS,
        "id,SiO2,Na2O,CaO\nwt%,,,\n" + NAMED,
        "SiO2,Na2O,CaO\n" + ROWS + "All in mass percent\n",
        ",Weight,,\nid,SiO2,Na2O,CaO\n" + NAMED,
        "WtSiO2,Na<sub>2</sub>O,CaO (g/100 g)\n" + ROWS,
        "Oxide,Molar mass,a (wt%),b (wt%)\nSiO2,60,72.5,80\nNa2O,62,17.5,20\nCaO,56,10,\n",
        "wt%,SiO2,Na2O,CaO\n" + NAMED,
        "SiO2,Na2O,CaO,Total (wt%)\n72.5,17.5,10,100\n80,20,0,100\n",
        "SiO2,Na2O,CaO,unit\n72.5,17.5,10,wt%\n80,20,0,weight\n",
        "SiO2,Na2O,CaO\n72.5 wt%,17.5 wt%,10 wt%\n80 wt%,20 wt%,\n",
        "Oxide (wt%),a,b\nSiO2,72.5,80\nNa2O,17.5,20\nCaO,10,\n",
        "Oxide,unit,a,b\nSiO2,wt%,72.5,80\nNa2O,wt%,17.5,20\nCaO,wt%,10,\n",
        "Composition (wt%)\n72.5SiO2-17.5Na2O-10CaO\n80SiO2-20Na2O\n",
        "72.5SiO2-17.5Na2O-10CaO wt%\n80SiO2-20Na2O (wt%)\n",
    ],
)
def test_weight_percent_is_seen_wherever_it_is_said(read, text):
    assert read(text, mol=False).labels() == WEIGHED
    assert read(text, wt=True).labels() == WEIGHED


def test_each_row_may_have_its_own_basis(read):
    table = read("SiO2,Na2O,CaO,basis\n72.5,17.5,10,wt%\n80,20,0,mol%\n", mol=False)
    assert table.labels() == [WEIGHED[0], MOLAR[1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SiO2 (wt%),Na2O (mol%),CaO\n" + ROWS, r"'SiO2 \(wt%\)' says wt%, but .* mol%"),
        ("In wt%\n\nSiO2 mol%,Na2O,CaO\n" + ROWS, "row 1 says wt%, but .* says mol%"),
        ("SiO2,Na2O,note\n80,20,\n80,20,weighed in wt%\n", "row 3: its cell in 'note' says wt%"),
        ("SiO2,Na2O,unit\n80,20,wt%\n80,20,\n", "row 2: its cell in 'unit' says wt%"),
        ("SiO2,Na2O\n80,20\nfrom here in wt%\n80,20\n", "row 3 says wt%"),
        ("SiO2 wt%,Na2O wt%,SiO2 mol%,Na2O mol%\n70,30,80,20\n", "row 2: SiO2 is 70 in a column"),
        ("glass,Er2O3\n80SiO2-20Na2O,0.5\n", "row 2: Er2O3 is 0.5 in a column"),
        ("SiO2,Na2O,Fe2O3 (ppm)\n80,20,0.5\n", "is in ppm"),
        ("Si02,Na2O,CaO\n" + ROWS, "'Si02' is nearly SiO2"),
        ("SiO2,Na2O,A12O3\n80,19.8,0.2\n", "'A12O3' is nearly Al2O3"),
        ("SiO2,Na2O,K20\n80,19.8,0.2\n", "'K20' is nearly K2O"),
        ("SiO2,Na2O,TiO22\n80,19.8,0.2\n", "row 2: it has 0.2% TiO22"),
        ("SiO2,Na2O,F\n80,19.8,0.2\n", "row 2: it has 0.2% F.*`ignore_below=0.5`"),
        ("SiO2,Na2O,sio2\n40,20,40\n", "SiO2 is given twice"),
        ("SiO2,Na2O\n80,20\n\n70,20\n", r"glasses.csv, row 4: the amounts total 90 \(SiO2 \+ Na2O"),
        ("SiO2,Na2O\n80,20\n,1\n", "row 3: the amounts total 1 "),
        ("id,SiO2,Na2O,Tg\na,80,20,1\nb,,,500\n", "row 3: the amounts total 0"),
        ("id,SiO2,Na2O\nNS2,67,3\n", "row 2: the amounts total 70"),
        ("SiO2,Na2O\n110,-10\n", "row 2: Na2O is negative"),
        ("SiO2,Na2O,CaO\n80,20,#REF!\n", "row 2: CaO is not a number"),
        ("SiO2,Na2O,CaO\n80,20,<5\n", "row 2: CaO is not a number"),
        ("SiO2,Na2O\n80,20\n79,5,20,5\n", "row 3: it has more cells"),
        ('SiO2,Na2O,id\n80,20,"a\n70,30,b\n', "line 2 has a quote"),
        ('SiO2,Na2O,id\n80,20,"a\n70,30,"b\n', "line 2 has a quote"),
        ("SiO2,Na2O,Alumina\n80,19.2,0.8\n80,20,\n", "row 2: it has 0.8% Alumina"),
        ("SiO2,Na2O,Alumina,Potash,LOI\n80,19.1,0.5,0.3,0.1\n", "row 2: it has 0.5% Alumina"),
        ("SiO2,Na2O,Se,Co\n80,19.5,0.2,0.1\n", "row 2: it has 0.2% Se"),
        ("SiO2,CaO,Na2O+K2O\n80,19.1,0.7\n", r"row 2: it has 0.7% Na2O\+K2O"),
        ("SiO2,CaO,R₂O\n80,19.1,0.7\n", "row 2: it has 0.7% R₂O"),
        ("SiO2,Na2O\n80,18.5\n", "total 98.5 .*`normalise=True`"),
        ("#,SiO2,Na2O\n1,80,20\n\n#,SiO2,K2O\n2,70,30\n", "row 4 is a second header"),
        ("Oxide,a,b\nSiO2,80,70\nNa2O,20,20\n", "column 3: the amounts total 90"),
        ("70SiO2-30Na2O!\n80SiO2-20Na2O\n", "row 1: cannot read"),
        ("a,b\n80SiO2-20Na2O,79SiO2-21Na2O\n", "'a' and 'b' both hold"),
        ("SiO2,Na2O\n", "no glasses"),
        ("a,b\n1,2\n", "found no compositions"),
        ("", "empty"),
        ("Ge,Se\n20,80\n", "holds elements"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_the_user_and_the_file_must_agree(read):
    with pytest.raises(InputError, match=r"`wt=True` says wt%, but .* mol%"):
        read("SiO2 (mol%),Na2O,CaO\n" + ROWS, wt=True)
    with pytest.raises(InputError, match="not both"):
        read("SiO2,Na2O,CaO\n" + ROWS, wt=True, mol=True)


def test_other_columns_pass_through(read):
    others = ["No", "ID", "Co", "Tg", "rho", "NBO", "K", "n20", "Na2O/CaO", "SiO2 sd", "CaO source"]
    table = read(f"SiO2,Na2O,CaO,{','.join(others)}\n72.5,17.5,10,1,007{',0.5' * 9}\n")
    assert table.labels() == MOLAR[:1]
    assert table.other_columns == tuple(others)
    assert table.columns["ID"] == ["007"]


def test_rows_that_are_left_out_are_reported(read, caplog):
    assert read(f"id,SiO2,Na2O,CaO\nSeries A\n{NAMED}Total,152.5,37.5,10\n").labels() == MOLAR
    assert [message.split(", ")[1][:5] for message in caplog.messages] == ["row 2", "row 5"]


def test_traces_are_dropped_only_on_request_and_listed(read):
    text, known = "SiO2,Na2O,SO3,Cl\n79.6,19.9,0.4,0.1\n80,20,,\n", ["SiO2", "Na2O"]
    with pytest.raises(InputError, match=r"row 2: it has 0.4% SO3.*`ignore_below=0.5`"):
        read(text, known=known, ignore_below=0.4)
    table = read(text, known=known, ignore_below=0.5)
    assert table.ignored == ["0.4% SO3, 0.1% Cl", ""]
    np.testing.assert_allclose(table.fractions, [[0.8, 0.2]] * 2)


def test_traces_of_elements_are_listed_too(read):
    header = "SiO2 (wt%),Na2O,Se (wt%),Co %,Cr (ppm),Si (wt%),K"
    table = read(f"{header}\n80,20.1,0.02,0.01,0.5,37.4,36\n", wt=True, ignore_below=0.5)
    assert table.ignored == ["0.02% Se, 0.01% Co"]
    written = ["79.8SiO2-20Na2O-0.2Se", {"SiO2": 79.8, "Na2O": 20, "S": 0.2}]
    assert read_compositions(written, ignore_below=0.5).ignored == ["0.2% Se", "0.2% S"]


def test_a_main_component_is_not_called_a_trace(read):
    with pytest.raises(InputError, match=r"25% PbO, which cannot be used\. Usable are SiO2"):
        read("SiO2,PbO\n75,25\n", known=["SiO2"])


def test_numbers_of_other_columns(read):
    table = read("SiO2;Na2O;Density;E\n%;%;g/cm3;GPa\n79,5;20,5;2,500;high\n80;20;-;\n")
    np.testing.assert_equal(table.numbers("Density (g/cm3)"), [2.5, np.nan])
    with pytest.raises(InputError, match=r"row 3: E \(GPa\) is not a number"):
        table.numbers("E (GPa)")
    with pytest.raises(InputError, match="decimals or thousands"):
        read('SiO2,Na2O,Density\n80,20,"2,500"\n').numbers("Density")


def test_workbooks(workbook):
    table = [[], [None, "id", "SiO2", "Na2O", "CaO"], [None, 7, 72.5, 17.5, 10], [None, 8, 80, 20]]
    masses = [["SiO2", 60.08], ["Na2O", 61.98]]
    path = workbook(masses=masses, melts=table)
    book = load_workbook(path)
    book["melts"]["B3"].number_format = "000"
    book.save(path)
    read = read_compositions(path, mol=True)
    assert (read.labels(), read.columns["id"]) == (MOLAR, ["007", 8])

    path = workbook(**{"mol%": table, "wt%": table})
    with pytest.raises(InputError, match=r"'mol%', 'wt%'.*`sheet`"):
        read_compositions(path)
    assert read_compositions(path, sheet="wt%").labels() == WEIGHED
    with pytest.raises(InputError, match="does not say whether"):
        read_compositions(workbook(melts=table, about=[["All amounts in wt%"]]))
    path.write_text("SiO2,Na2O\n80,20\n")
    with pytest.raises(InputError, match="not an Excel workbook"):
        read_compositions(path)


def test_data_frames_and_lists():
    frame = pd.DataFrame({"SiO2": [72.5, 80], "Na2O": [17.5, 20], "CaO": [10, None]}, ["a", "b"])
    assert read_compositions(frame).labels() == read_compositions(frame.T).labels() == MOLAR
    with pytest.raises(InputError, match="row b: the amounts total 80"):
        read_compositions(frame.assign(Na2O=[17.5, 0]))
    assert read_compositions([{"SiO2": "80 wt%", "Na2O": "20 wt%"}]).labels() == WEIGHED[1:]
    listed = [MOLAR[0], {"sio2": 0.8, "Na2O": 0.2}, parse_composition(MOLAR[1])]
    assert read_compositions(listed, wt=True).labels() == [*WEIGHED, MOLAR[1]]


@pytest.mark.parametrize(
    "text",
    [
        "No,Ge,As,Se,n\n1,30,13,57,2.6\n2,,40,60,2.8\n",
        "Ge (at%);As (at%);Se (at%)\n0,3;0,13;0,57\n;0,4;0,6\n",
        "system,glass\nGe-As-Se,Ge₃₀As₁₃Se₅₇\nAs-Se,As2Se3\n",
    ],
)
def test_tables_of_elements(read, text):
    assert read(text, elements=True).labels() == ["Ge30As13Se57", "As40Se60"]


@pytest.mark.parametrize("wt", [False, True])
def test_a_column_for_each_compound(read, wt):
    table = read("id,GeS₂,Ga2S3,CsI,Ag,Tg\na,80,20,,,430\nb,60,25,10,5,380\n", elements=True, wt=wt)
    assert table.other_columns == ("id", "Tg")
    written = ["80GeS2-20Ga2S3", "60GeS2-25Ga2S3-10CsI-5Ag"]
    for row, text in zip(100 * table.fractions, written, strict=True):
        found = {name: x for name, x in zip(table.components, row, strict=True) if x}
        assert found == pytest.approx(parse_elements(text, wt))
    mapping = read_compositions([{"GeS2": 80, "Ga2S3": 20}], elements=None, wt=wt)
    assert mapping.labels() == table.labels()[:1]


def test_compounds_are_not_mistaken_for_columns_of_amounts(read):
    def labels(text):
        return read(text, elements=True).labels()

    assert labels("glass,yield\nAs2S3,50\nAs2Se3,50\n") == ["As40S60", "As40Se60"]
    assert labels("As2S3\nAs2Se3\n") == ["As40S60", "As40Se60"]
    assert labels("glass,Ga2S3\n80GeS2-20Ga2S3,20\n") == ["Ge23.53S64.71Ga11.76"]
    blocks = "As2S3 mol%,As2Se3 mol%,As2S3 wt%,As2Se3 wt%\n50,50,{}\n"
    assert labels(blocks.format("38.9,61.1")) == ["As40S30Se30"]
    with pytest.raises(InputError, match="in a column of its own"):
        labels(blocks.format("50,50"))
    with pytest.raises(InputError, match="row 2: the amounts total 70"):
        labels("id,GeS2,Ga2S3\na,50,20\n")


def test_formulas_of_elements():
    for text in ("GeSe4", "Ge0.2Se0.8", "20Ge-80Se", "Ge 20, Se 80 (at%)", "Ge18.7Se81.3 wt%"):
        assert parse_elements(text) == pytest.approx({"Ge": 20, "Se": 80}, abs=0.01)
    for text in ("80GeS2-20Ga2S3", "(GeS2)80(Ga2S3)20"):
        atoms = {"Ge": 80 / 3.4, "S": 220 / 3.4, "Ga": 40 / 3.4}
        assert parse_elements(text) == pytest.approx(atoms)
    for text in ("Ge20Se70", "Ge-As-Se", "Ge20Xx80", "Ge10Se80Ge10", "As2S3 wt%"):
        with pytest.raises(InputError):
            parse_elements(text)


@settings(max_examples=25)
@given(
    parts=st.lists(st.lists(st.integers(1, 99), min_size=4, max_size=4), min_size=1, max_size=4),
    suffix=st.sampled_from([".csv", ".tsv", ".xlsx"]),
    wt=st.booleans(),
)
def test_a_written_table_reads_as_its_rows_parse(tmp_path_factory, parts, suffix, wt):
    oxides = ["SiO2", "B2O3", "K2O", "ZnO"]
    percent = 100 * np.array(parts) / np.sum(parts, axis=1, keepdims=True)
    path = tmp_path_factory.mktemp("table") / f"glasses{suffix}"
    write_table(path, dict(zip(oxides, percent.T, strict=True)))
    for glass, row in zip(
        read_compositions(path, wt=wt, mol=not wt).compositions(), percent, strict=True
    ):
        expected = parse_composition(dict(zip(oxides, row, strict=True)), wt)
        assert dict(glass) == pytest.approx(dict(expected))


def test_text_never_becomes_a_formula(tmp_path):
    columns = {"=name": ["=1+1", "@A1", "-2+3", "-1.5", "-", "007"]}
    write_table(tmp_path / "out.csv", columns)
    expected = ["'=name", "'=1+1", "'@A1", "'-2+3", "-1.5", "-", "007"]
    assert (tmp_path / "out.csv").read_text().split() == expected
    write_table(tmp_path / "out.xlsx", columns)
    cells = load_workbook(tmp_path / "out.xlsx").active["A"]
    assert [cell.value for cell in cells] == ["=name", *columns["=name"]]
    assert {cell.data_type for cell in cells} == {"s"}


def test_a_workbook_gets_numbers_where_that_loses_nothing(tmp_path):
    write_table(tmp_path / "out.xlsx", {"id": ["1.1", "1.10"], "density": ["2.50", "3"]})
    page = load_workbook(tmp_path / "out.xlsx").active
    assert list(page.values)[1:] == [("1.1", 2.5), ("1.10", 3)]
    assert page["B2"].number_format == "0.00"
