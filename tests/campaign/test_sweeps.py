"""Which runs a sweep adds, and which sweeps are refused."""

import itertools

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mdgen.campaign.definition import load_campaign
from mdgen.campaign.results_folder import ResultsFolder
from mdgen.campaign.run_states import CampaignState
from mdgen.campaign.status_summary import summarize
from mdgen.errors import InputError
from mdgen.files import BUNDLED
from mdgen.workflow.work_order import make_order, read_order, write_order

TWO = "atoms: 600\ntrain: {compositions: [SiO2, 75SiO2-25Na2O]}\n"


def names(campaign):
    return [campaign.recipe(glass).name for glass in campaign.glasses]


def some_of(*values):
    return st.lists(st.sampled_from(values), min_size=1, max_size=3)


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(potentials=some_of("teter", "pedone", "shik"), sizes=some_of(300, 600, 900))
def test_a_sweep_gives_the_runs_of_the_plain_campaigns_once_each(load, potentials, sizes):
    campaign = load(TWO, sweeps={"potential": potentials, "atoms": sizes})
    plain = [load(TWO, potential=x, atoms=n) for x, n in itertools.product(potentials, sizes)]
    assert sorted(names(campaign)) == sorted({x for y in [load(TWO), *plain] for x in names(y)})
    assert campaign.base_run_ids() == names(load(TWO))


def test_labels_say_what_differs_from_the_base(load):
    campaign = load(TWO + "sweeps: {cooling_rate_K_per_ps: [12.5, 25], atoms: [600, 300]}")
    assert list(campaign.variants) == [
        "base",
        "atoms=300",
        "cooling_rate_K_per_ps=25",
        "cooling_rate_K_per_ps=25,atoms=300",
    ]
    # `standard` cools from 3600 to 300 K at 12.5 K/ps, in steps of 2 fs.
    saved_steps = campaign.protocol.steps - campaign.recipe(campaign.glasses[-1]).protocol.steps
    assert saved_steps == 3300 * (1 / 12.5 - 1 / 25) * 500


def test_named_glasses_keep_their_split_and_have_as_many_replicas_at_the_base(load):
    text = TWO + "validation: {compositions: [80SiO2-20Na2O]}\n"
    campaign = load(text + "sweeps: {atoms: 300, compositions: 20Na2O-80SiO2, replicas: 2}")
    runs = [(x.nominal, x.split, x.variant, x.replica) for x in campaign.glasses]
    assert runs[2:] == [
        ("80SiO2-20Na2O", "validation", variant, replica)
        for variant in ("base", "atoms=300")
        for replica in (0, 1)
    ]


def test_a_glass_that_a_swept_potential_leaves_unchanged_is_made_once(load, tmp_path):
    potential = yaml.safe_load((BUNDLED / "potentials/teter.yaml").read_bytes())
    potential["pairs"]["Na-O"]["A_eV"] *= 1.1
    (tmp_path / "mine.yaml").write_text(yaml.dump(potential))
    campaign = load(TWO + "sweeps: {potential: mine.yaml}")
    assert [(x.nominal, x.variant) for x in campaign.glasses[2:]] == [
        ("75SiO2-25Na2O", "potential=mine.yaml")
    ]


def test_the_example_is_counted_by_variant_and_reaches_its_jobs_whole(tmp_path):
    state = CampaignState(
        load_campaign(BUNDLED / "workflow/campaigns/sweep.yaml"), ResultsFolder(tmp_path)
    )
    summary = summarize(state)
    assert [each["pending"] for each in summary["variants"]] == [4, 4, 4, 2, 2, 2, 2]
    write_order(make_order(state, minutes_per_job=60, slots=2), tmp_path)
    order = read_order(tmp_path)
    assert names(order.campaign) == [run["run"] for run in summary["missing"]]
    first, second = order.jobs.values()
    assert first.seconds == pytest.approx(second.seconds, rel=0.1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sweeps: {potential: bks}", "sweeps.0: 75SiO2-25Na2O: potential 'bks' has no Na2O"),
        ("sweeps: {potential: [pedone, shk]}", "sweeps.0: potential 'shk'"),
        ("sweeps: {compositions: SiO2}", "give values of potential"),
        ("sweeps: {atoms: 300, compositions: 70SiO2-30CaO}", "70SiO2-30CaO is not a glass"),
        ("sweeps: {cooling_rate_K_per_ps: 0}", "sweeps.0.cooling_rate_K_per_ps.0: "),
        ("sweeps: {cooling_rate_K_per_ps: 1.0e+12}", "sweeps.0: cooling_rate.*one timestep"),
        ("sweeps: {cooling_rate: 5}", "cooling_rate: unknown key"),
        ("sweeps: {atoms: [300, 900], replicas: 20000}", "120,000 runs; the limit is 100,000"),
        (f"sweeps: {{atoms: {list(range(300, 1301))}}}", "1,001 combinations"),
        ("potential: [teter, pedone]", r"others as `sweeps: \{potential"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_sweep_is_refused_by_name(load, text, message):
    with pytest.raises(InputError, match=message):
        load(TWO + text)


def test_a_potential_that_divides_the_timestep_is_given_the_time(load, tmp_path):
    campaign = load("train: {compositions: [80SiO2-20B2O3]}\nsweeps: {potential: shik}")
    teter, shik = map(campaign.recipe, campaign.glasses)
    assert shik.steps == 3 * teter.steps == 3 * campaign.protocol.steps
    jobs = make_order(CampaignState(campaign, ResultsFolder(tmp_path)), minutes_per_job=0).jobs
    assert jobs[shik.name].seconds > 2 * jobs[teter.name].seconds
