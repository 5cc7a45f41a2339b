"""Starting a Snakefile that is no campaign."""

from contextlib import ExitStack

import pytest

from mdgen import InputError
from mdgen.runs.folder import is_locked, locked
from mdgen.workflow.run_snakemake import run_snakemake

pytestmark = pytest.mark.slow

RULES = """
rule good:
    output: "good.txt"
    shell: "echo {workflow.cores} >{output}"

rule bad:
    output: "bad.txt"
    log: "bad.log"
    retries: 1
    shell: "echo 'error: too hot' >{log}; false"
"""


@pytest.fixture
def start(tmp_path):
    snakefile = tmp_path / "other.smk"
    snakefile.write_text(RULES)
    return lambda *args, **options: run_snakemake(
        snakefile, tmp_path, snakemake_args=args, **options
    )


def test_a_failed_job_gives_its_reason_once_even_if_snakemake_is_quiet(start, tmp_path):
    run = start("bad", "good", "--jobs", "3", "--quiet", "all")
    assert (run.exit_status, run.started_jobs, run.errors) == (1, True, ["too hot"])
    assert (tmp_path / "good.txt").read_text() == "3\n"


def test_it_waits_for_its_turn_and_has_the_folder_until_the_caller_has_looked(start, tmp_path):
    held_at_the_end = []
    with ExitStack() as other:
        other.enter_context(locked(tmp_path))
        assert start("--dry-run", lock_folder=True).only_asked
        run = start(
            lock_folder=True,
            on_wait=other.close,
            on_end=lambda _: held_at_the_end.append(is_locked(tmp_path)),
        )
    assert (run.exit_status, run.only_asked, held_at_the_end) == (0, False, [True])
    assert not is_locked(tmp_path)


@pytest.mark.parametrize("argument", ["--no-such-option", "no-such-target"])
def test_a_bad_argument_is_refused_by_name(start, argument):
    with pytest.raises(InputError, match=argument):
        start(argument)
