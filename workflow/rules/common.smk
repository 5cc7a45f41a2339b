# Reads the campaign, and works out what is left to do before Snakemake builds its graph.

import atexit
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from importlib import metadata
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

import mdgen
from mdgen.campaign.collect import keep_only_copies
from mdgen.campaign.definition import load_campaign
from mdgen.campaign.results import MODEL_FILES, PARITY_FILE, ResultsFolder
from mdgen.campaign.state import CampaignState
from mdgen.campaign.summary import summarize
from mdgen.errors import InputError
from mdgen.files import BUNDLED
from mdgen.runs.folder import locked
from mdgen.workflow import work_order as orders


def given(*options):
    """Snakemake reads this file before it tells the workflow its executor or what it is to do."""
    return any(argument.startswith(options) for argument in sys.argv)


RESULTS = ResultsFolder()
DRY_RUN = workflow.output_settings.dryrun
ON_CLUSTER = workflow.resource_settings.nodes is not None and (
    given("-e", "--executor", "--profile", "--workflow-profile")
    or "SNAKEMAKE_PROFILE" in os.environ
)
# Without `--sdm conda`, jobs run in the environment that runs Snakemake, activated or not.
ENVIRONMENT = str(BUNDLED / "envs/conda.yaml")
WITH_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
JOB_COMMAND = [sys.executable, "-P", "-m", "mdgen.workflow.jobs"]

# `mdgen run` names the order's folder beforehand, to follow it, and prints the summary itself.
STANDALONE = orders.ORDER_VARIABLE not in os.environ
ORDER_FOLDER = Path(os.environ.setdefault(orders.ORDER_VARIABLE, str(orders.new_order_folder())))


envvars:
    "MDGEN_ORDER",


def job_setting(name, default):
    """A whole number from the profile's `resources`."""
    value = workflow.global_resources.get(name).value
    value = default if value is None else value
    if not isinstance(value, int) or value < 0:
        refuse(f"resource {name} must be a whole number, not {value}")
    return value


def refuse(problem):
    print(f"error: {problem}", file=sys.stderr)
    sys.exit(2)


def local_cores():
    """--jobs stands for --cores, but in a dry run Snakemake leaves it and assumes one core."""
    limits = workflow.resource_settings
    return (limits.nodes if DRY_RUN and limits.cores == 1 else limits.cores) or 1


def try_lammps_args():
    """In a process of its own, since MPI changes the environment that the jobs would inherit."""
    tried = subprocess.run([*JOB_COMMAND, "engine"], capture_output=True, text=True)
    if tried.returncode:
        lines = tried.stderr.splitlines() or ["engine: LAMMPS crashes on lammps_args"]
        refuse(lines[-1].removeprefix("error: "))


def place_order():
    # No `configfile:` directive, since --configfile would inherit from it.
    config_file, *others = workflow.config_settings.configfiles or ["config.yaml"]
    if others:
        refuse("a campaign is one config file, but --configfile names several")
    try:
        campaign = load_campaign(config_file, workflow.config_settings.config)
        cores = 1 if ON_CLUSTER else local_cores()
        state = CampaignState(campaign, RESULTS)
        order = orders.make_order(
            state,
            minutes_per_job=job_setting("minutes_per_job", 30 if ON_CLUSTER else 2),
            slots=max(1, cores // campaign.config.engine.cores),
        )
    except InputError as error:
        refuse(error)
    orders.write_order(order, ORDER_FOLDER)
    if STANDALONE:
        atexit.register(shutil.rmtree, ORDER_FOLDER.absolute(), ignore_errors=True)
    # A cluster's nodes and conda's LAMMPS may have what this machine and this LAMMPS lack.
    if order.jobs and campaign.config.engine.lammps_args and not (ON_CLUSTER or WITH_CONDA):
        try_lammps_args()
    if given("--delete-a") and not DRY_RUN:  # --delete-all-output calls no `onstart`
        keep_only_copies(state)
    return order


ORDER = place_order() if workflow.is_main_process else orders.read_order(ORDER_FOLDER)
CONFIG = ORDER.campaign.config
MAX_JOB_MINUTES = job_setting("max_job_minutes", 24 * 60)
MODELS, PARITY = [RESULTS.models / name for name in MODEL_FILES], RESULTS.figures / PARITY_FILE
LEARNED = [*MODELS, RESULTS.validation, PARITY] if CONFIG.train_models else []
HELD = ExitStack()


def job_command(wildcards):
    if WITH_CONDA:
        return ["env", f"PYTHONPATH={ORDER_FOLDER}", "python", *JOB_COMMAND[1:]]
    return JOB_COMMAND


def lend_mdgen_to_conda():
    """No channel has mdgen, so the jobs import this install, and nothing that lies beside it."""
    record = next(file for file in metadata.files("mdgen") if file.name == "METADATA")
    for folder in (Path(mdgen.__file__).parent, record.locate().parent):
        (ORDER_FOLDER / folder.name).symlink_to(folder)


def if_stale(stage):
    """The order as an input: it is newer than any result, so the stage runs again."""
    return [ORDER_FOLDER / orders.ORDER_FILE] if stage in ORDER.stale else []


def job_memory_mb(wildcards, attempt):
    """Half as much again at each of the first resubmissions, in case memory was the cause."""
    return round(ORDER.jobs[wildcards.job].memory_mb * min(2, (1 + attempt) / 2))


def job_runtime(wildcards, attempt):
    return min(ORDER.jobs[wildcards.job].runtime_minutes(attempt), MAX_JOB_MINUTES)


def mpi_resources():
    """Slurm's executor would run the job as one task, inside which the launcher waits for ever."""
    engine = CONFIG.engine
    if engine.ranks == 1:
        return {}
    return {"mpi": engine.launcher[0], "nodes": 1, "tasks": engine.ranks, "cpus_per_task": 1}


def announce_wait():
    (ORDER_FOLDER / orders.WAITING_FILE).touch()
    logger.warning(orders.WAITING_MESSAGE)


def take_charge():
    """Wait for any other Snakemake here. Unlike Snakemake's own lock, this dies with its holder."""
    HELD.enter_context(locked(RESULTS.folder, announce_wait))
    (ORDER_FOLDER / orders.STARTED_FILE).touch()
    keep_only_copies(CampaignState(ORDER.campaign, RESULTS))
    if WITH_CONDA:
        lend_mdgen_to_conda()


def salvage():
    """A job that failed or was killed blocks the later rules, so go on without it."""
    failed = {job.rule.name for job in workflow.scheduler.failed}
    stopped = (ORDER_FOLDER / orders.STOPPED_FILE).exists()
    if failed & {"simulate", "train", "validate"} and not stopped:
        subprocess.run([*JOB_COMMAND, "salvage", *failed], check=False)


def show_summary():
    from mdgen.cli.campaign import print_summary

    if STANDALONE:
        print_summary(summarize(CampaignState(ORDER.campaign, RESULTS)))
