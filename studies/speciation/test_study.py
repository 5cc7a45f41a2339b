"""The study on made-up glasses."""

import numpy as np
import pandas as pd

from mdgen.files import BUNDLED
from mdgen.models.reference_dataset import batches
from mdgen.models.speciation.literature import read_literature, repaired, shipped_model
from studies.common.jobs import read_json
from studies.speciation import jobs, page, study
from tests.models.speciation.test_sources import as_table


def test_the_study_minds_flags_and_repairs_shifted_rows(
    made_up, short_search, copied_page, drawn, tmp_path, monkeypatch
):
    table = as_table(made_up).drop(columns="B3").assign(flags="", statmech_Si4=np.nan)
    table.loc[[2, 3], ["Si4", "Si3", "Si2", "Si1", "Si0", "P3"]] = np.column_stack(
        [[0, 0], 100 * made_up.fractions[2:4, :5]]
    )
    copies = table[:3].assign(flags="copy_of_Na_rows")
    pd.concat([table, copies]).to_csv(tmp_path / "nmr.csv", index=False)
    glasses = read_literature(tmp_path / "nmr.csv")
    assert np.allclose(repaired(glasses).fractions, made_up.fractions)

    monkeypatch.setattr(study, "_FOLDS", 2)
    monkeypatch.setattr(study, "_TRAINING_SHARES", (0.5,))
    readme = copied_page(jobs)
    jobs.score_on_nmr(tmp_path / "nmr.json", tmp_path / "nmr.csv")
    results = read_json(tmp_path / "nmr.json")
    assert drawn() == {"nmr"}
    assert "54 glasses in" in readme.read_text()
    assert (results["glasses"], results["blind_glasses"], results["repaired_glasses"]) == (54, 9, 2)
    assert results["repaired"]["random"]["statmech"] < results["published"]["random"]["statmech"]
    assert f"{results['published']['blind']['mlp']:.2f}" in page.nmr_scores(results)
    assert len(page.nmr_figure(results).axes) == 6
    assert shipped_model(made_up).training_amounts.size == 0


def test_the_md_job_fills_the_page_from_a_dataset(
    made_up, short_search, copied_page, drawn, tmp_path, monkeypatch
):
    readme = copied_page(jobs)
    monkeypatch.setattr(jobs, "simulated_glasses", lambda analysed: (made_up, []))
    jobs.score_on_md(tmp_path / "md.json", batches(BUNDLED)[0])
    assert drawn() == {"md"}
    assert "This rests on 54 runs" in readme.read_text()
