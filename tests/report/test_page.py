"""What the report says, read back from its HTML."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

import mdgen
from mdgen.dataset.write import write_dataset
from mdgen.report.page import property_trends
from mdgen.report.page.blocks import Chart, Series, Ternary
from mdgen.report.page.svg import chart_svg
from mdgen.report.page.ternary import ternary_svg


@pytest.fixture(scope="module")
def page(full_report):
    return html.parse(full_report[0]).getroot()


@pytest.fixture
def page_of(tmp_path):
    def write(*rows):
        write_dataset(tmp_path / "dataset.h5", rows, allow_mixed=True)
        return html.parse(mdgen.write_report(tmp_path / "dataset.h5", force=True)).getroot()

    return write


def cells(page, section, first):
    """The rest of the first row in a section that starts with this text."""
    row = page.xpath("//section[@id=$id]//tr[td[1]=$text]", id=section, text=first)[0]
    return [cell.text_content() for cell in row][1:]


def figures(page):
    return {each[0].text: each[1].text for each in page.xpath("//dl/div")}


def sections(page):
    return page.xpath("//section/@id")


def test_it_counts_and_lists_what_failed_and_what_is_unfinished(page):
    assert list(figures(page).values())[:4] == ["12", "21", "1", "1"]
    assert cells(page, "runs", "base")[-4:] == ["9", "0", "1", "1"]
    assert cells(page, "runs", "<u>killed")[-1] == "40% of its MD is done"
    assert cells(page, "runs", "boiled")[-1] == "1"


def test_errors_come_from_replicas_and_sweeps_stay_apart(page):
    assert cells(page, "glasses", "85SiO₂-10CaO-5Na₂O")[:3] == ["validation", "2", "2.460 ± 0.010"]
    # Replicas differ by 0.02 around 2.46, 2.56 and 2.56: a deviation of 0.56% for a single run.
    assert cells(page, "glasses", "SiO₂")[2] == "2.200 ± 0.012"
    binaries = page.xpath("//section[@id='binaries']//svg[1]")[0]
    assert "70SiO₂-30CaO: 2.8 ± 0.016" in binaries.xpath(".//title/text()")
    assert len(binaries.xpath(".//circle")) == 8
    assert len(binaries.xpath(".//path[@class='error']")) == 2


def test_the_sweep_gives_each_settings_change(page):
    changes = {
        "potential=<b>own": "+0.100",
        "cooling_rate_K_per_ps=1": "+0.030",
        "atoms=600": "-0.010",
    }
    for setting, change in changes.items():
        assert cells(page, "sweep", setting)[:2] == ["2", change]
    by_rate = page.xpath("//section[@id='sweep']//div[h4='Cooling rate']//svg")[0]
    assert by_rate.xpath(".//title/text()")[:2] == ["SiO₂: 2.23", "SiO₂: 2.2 ± 0.012"]


def test_the_map_has_every_glass_and_the_failure(page):
    tips = page.xpath("(//section[@id='ternaries']//svg)[1]//title/text()")
    assert len(tips) == 13
    assert {"70SiO₂-20CaO-10Na₂O: failed", "80SiO₂-20Na₂O: 2.4"} <= set(tips)


def test_scores_and_parity_are_those_of_the_validation(page, full_report):
    overall = full_report[1]["validation"]["overall"]
    for label, predictor in (("Gaussian process", "gaussian-process"), ("Training mean", "mean")):
        shown = float(cells(page, "models", label)[1])
        assert shown == pytest.approx(overall["bulk_GPa"][predictor]["rmse"], abs=0.005)
    assert len(page.xpath("(//section[@id='models']//svg)[1]//circle")) == 3


def test_users_text_stays_text_and_nothing_is_fetched(page):
    assert len(page.xpath("//script")) == 1
    assert not page.xpath(
        "//b | //i | //u | //*[@src] | //link | //*[@href[substring(., 1, 1)!='#']]"
    )
    assert page.text_content().count("<script>document.title=1</script>") == 3
    assert not re.search(r"\bnan\b|\bNone\b|url\(", html.tostring(page, encoding="unicode"))


def test_one_glass(page_of, make_row):
    page = page_of(make_row("75SiO2-25Na2O"))
    assert sections(page) == ["runs", "properties", "cooling", "structure", "models", "provenance"]
    assert cells(page, "properties", "Density, g/cm³") == ["2.450"]
    assert cells(page, "structure", "Si-O")[2] == "4.00"


def test_no_good_glass_and_no_run_at_all(page_of, make_row):
    page = page_of(make_row("SiO2", failed="to 0.3 g/cm³"))
    assert sections(page) == ["runs", "provenance"]
    assert figures(page)["Failed"] == "1"
    assert "to 0.3 g/cm³" in page.text_content()
    assert "No run has given a good glass" in page_of().text_content()


def test_merged_physics_is_compared_and_not_pooled(page_of, make_row):
    pedone = mdgen.load_potential("pedone")
    rows = [make_row("SiO2"), make_row("90SiO2-10CaO"), make_row("SiO2", potential=pedone, shift=1)]
    page = page_of(*(replace(row, analysis=None) for row in rows))
    assert cells(page, "glasses", "SiO₂")[1:3] == ["1", "2.200"]
    assert cells(page, "sweep", "potential=pedone")[:2] == ["1", "+1.000"]
    assert "3 of the 3 runs have no structure results" in page.text_content()


def test_a_long_table_is_cut_and_says_so(page_of, make_row, monkeypatch):
    monkeypatch.setattr(property_trends, "_MOST_ROWS", 2)
    page = page_of(*(make_row(f"{100 - x}SiO2-{x}CaO") for x in (5, 10, 15)))
    assert len(page.xpath("//section[@id='glasses']//tbody/tr")) == 2
    assert "Shown: 2 of 3 glasses." in page.text_content()


def test_no_file_is_replaced_unasked(full_report, tmp_path):
    page, dataset = full_report[0], next(full_report[0].parent.glob("*.h5"))
    with pytest.raises(mdgen.InputError, match="exists"):
        mdgen.write_report(dataset)
    with pytest.raises(mdgen.InputError, match="an input"):
        mdgen.write_report(dataset, dataset, force=True)
    with pytest.raises(mdgen.InputError, match=r"no validation\.json"):
        mdgen.write_report(dataset, tmp_path / "new.html", validation=page)


def test_another_datasets_scores_are_refused(full_report, make_row, tmp_path):
    write_dataset(tmp_path / "other.h5", [make_row("SiO2")])
    scores = full_report[0].with_name("validation.json")
    with pytest.raises(mdgen.InputError, match="another dataset's"):
        mdgen.write_report(tmp_path / "other.h5", validation=scores)


def test_it_says_what_tg_misses_and_how_to_export_a_sweep(page):
    for section in ("binaries", "cooling"):
        assert "fall that alkalis cause" in page.get_element_by_id(section).text_content()
    assert "export --means --allow-mixed" in page.text_content()


@settings(max_examples=40)
@given(st.lists(st.tuples(*[st.floats(-1e6, 1e6).map(lambda x: round(x, 6))] * 2), min_size=1))
def test_points_lie_where_the_axis_labels_say(points):
    x, y = np.transpose(points)
    svg = ElementTree.fromstring(chart_svg(Chart("", "", [Series("", x, y)])))
    labels = [each for each in svg.iter("text") if each.get("class") == "end"]
    values = [float(each.text.replace("−", "-")) for each in labels]
    heights = [float(each.get("y")) - 4 for each in labels]
    expected = np.polynomial.Polynomial.fit(values, heights, 1)(y)
    assert [float(each.get("cy")) for each in svg.iter("circle")] == pytest.approx(expected, abs=2)


def test_a_map_puts_each_oxide_at_its_corner():
    percent = [(100, 0, 0), (70, 30, 0), (70, 0, 30), (80, 10, 10)]
    ternary = Ternary(["SiO2", "Na2O", "CaO"], percent, [1, 2, 3, 4], "abcd", "Density")
    svg = ElementTree.fromstring(ternary_svg(ternary))
    places = np.array([(float(x.get("cx")), float(x.get("cy"))) for x in svg.iter("circle")])
    names = [x for x in svg.iter("text") if x.get("class") == "title"]
    assert [x.text for x in names] == ["SiO₂ 100", "Na₂O 30", "CaO 30"]
    assert [float(x.get("x")) for x in names] == pytest.approx(places[:3, 0])
    assert places[3] == pytest.approx(places[:3].mean(axis=0), abs=1)


def test_qn_fractions_sum_to_one_and_replicas_that_agree_keep_an_error(page):
    tips = page.xpath("(//section[@id='structure']//svg)[1]//title/text()")
    shares = [float(tip.split()[-1]) for tip in tips if tip.startswith("SiO₂:")]
    assert (len(shares), sum(shares)) == (5, pytest.approx(1, abs=1e-3))
    single, pair = (
        float(cells(page, "glasses", name)[7].split("±")[1])
        for name in ("SiO₂", "85SiO₂-10CaO-5Na₂O")
    )
    assert pair == pytest.approx(single / 2**0.5, abs=1)
