"""How unfinished runs are grouped into jobs."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mdgen.campaign.definition import load_campaign
from mdgen.campaign.results_folder import ResultsFolder
from mdgen.campaign.run_states import CampaignState
from mdgen.files import BUNDLED
from mdgen.workflow.work_order import make_order, read_order, write_order


def state_of(folder, **overrides):
    return CampaignState(load_campaign(BUNDLED / "config.yaml", overrides), ResultsFolder(folder))


@pytest.fixture(scope="module")
def state(tmp_path_factory):
    return state_of(tmp_path_factory.mktemp("empty"))


@settings(derandomize=True, max_examples=30, deadline=None)
@given(minutes=st.integers(0, 30), slots=st.integers(1, 64))
def test_each_run_is_in_one_job_and_jobs_are_even(state, minutes, slots):
    jobs = make_order(state, minutes_per_job=minutes, slots=slots).jobs.values()
    assert sorted(i for job in jobs for i in job.glasses) == list(range(len(state.runs)))
    sizes = [len(job.glasses) for job in jobs]
    assert max(sizes) - min(sizes) <= 1
    assert max(sizes) == 1 or len(jobs) % slots == 0
    assert all(job.seconds * (1 - 1 / len(job.glasses)) <= 66 * minutes for job in jobs)


def test_short_glasses_share_a_job_and_large_ones_ask_for_more(state, tmp_path):
    (shared,) = make_order(state, minutes_per_job=30).jobs.values()
    large = make_order(state_of(tmp_path, atoms=200_000), minutes_per_job=30).jobs.values()
    assert len(large) == len(state.runs)
    for job in large:
        assert job.memory_mb > shared.memory_mb
        assert job.runtime_minutes(2) > job.runtime_minutes(1) > job.seconds / 60


def test_a_job_gets_the_recipes_that_were_ordered(state, tmp_path):
    write_order(make_order(state, minutes_per_job=2), tmp_path)
    campaign = read_order(tmp_path).campaign
    names = [campaign.recipe(glass).name for glass in campaign.glasses]
    assert names == [run.name for run in state.runs]
