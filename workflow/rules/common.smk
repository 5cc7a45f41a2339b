# Reads the campaign, and works out what is left to do before Snakemake builds its graph.

import atexit
import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

import mdgen
from mdgen.campaign.collect import keep_only_copies, remove_stale_results
from mdgen.campaign.definition import load_campaign
from mdgen.campaign.results_folder import MODEL_FILES, PARITY_FILE, ResultsFolder
from mdgen.campaign.run_states import CampaignState
from mdgen.campaign.status_summary import summarize
from mdgen.errors import InputError
from mdgen.files import BUNDLED
from mdgen.workflow import arguments, messages, work_order
from mdgen.workflow.slurm_and_pbs_executors import supervise_cluster_jobs
from mdgen.workflow.messages import refuse
from mdgen.workflow.folder_lock import hold_until_exit

RESULTS = ResultsFolder()
OPTIONS = arguments.options_in_force()
ON_CLUSTER = arguments.uses_cluster(OPTIONS)
# Without `--sdm conda`, jobs run in the environment that runs Snakemake, activated or not.
ENVIRONMENT = str(BUNDLED / "envs/conda.yaml")
WITH_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
JOB_COMMAND = [sys.executable, "-P", "-m", "mdgen.workflow.campaign_jobs"]

# `mdgen run` names the order's folder beforehand, so that it can follow the jobs.
os.environ.setdefault(work_order.ORDER_VARIABLE, str(work_order.new_order_folder()))
ORDER_FOLDER = Path(os.environ[work_order.ORDER_VARIABLE])
STARTED_BY_HAND = not messages.is_connected()


envvars:
    "MDGEN_ORDER",


def job_setting(name, default):
    """A whole number from the profile's `resources`."""
    value = workflow.global_resources.get(name).value
    value = default if value is None else value
    if not isinstance(value, int) or value < 0:
        refuse(f"resource {name} must be a whole number, not {value}")
    return value


def cores_for_one_order():
    """How many cores the jobs share. On a cluster each job has cores of its own."""
    if ON_CLUSTER:
        return 1
    limits = workflow.resource_settings
    if OPTIONS.dryrun and limits.nodes and limits.cores == 1:
        return limits.nodes  # --jobs stands for --cores, which Snakemake overlooks in a dry run
    return limits.cores or 1


def read_campaign():
    # There is no `configfile:` directive, since --configfile would inherit from it.
    named = workflow.config_settings.configfiles or ["config.yaml"]
    if len(named) > 1:
        refuse("a campaign is one config file, but --configfile names several")
    config_file = os.environ.get(work_order.CONFIG_VARIABLE, named[0])
    return load_campaign(config_file, workflow.config_settings.config)


def order_for(state):
    return work_order.make_order(
        state,
        minutes_per_job=job_setting("minutes_per_job", 30 if ON_CLUSTER else 2),
        slots=max(1, cores_for_one_order() // state.campaign.config.engine.cores),
    )


def try_lammps_args(order):
    """Refuse arguments that LAMMPS does not take, before any job meets them."""
    # A cluster's nodes and conda's LAMMPS may have what this machine and this LAMMPS lack.
    if ON_CLUSTER or WITH_CONDA or not (order.jobs and order.campaign.config.engine.lammps_args):
        return
    # It needs a process of its own, since bad arguments can crash LAMMPS.
    tried = subprocess.run([*JOB_COMMAND, "engine"], capture_output=True, text=True)
    if tried.returncode:
        lines = tried.stderr.splitlines() or ["engine: LAMMPS crashes on lammps_args"]
        refuse(lines[-1].removeprefix("error: "))


def checked_order(state):
    """Write down what the jobs are to do. Anything that would stop them later is refused now."""
    state.check_datasets()
    order = order_for(state)
    work_order.write_order(order, ORDER_FOLDER)
    try_lammps_args(order)
    return order


def order_without_running():
    """The order for a dry run and the like, which neither wait for results/ nor tidy it."""
    state = CampaignState(read_campaign(), RESULTS)
    order = checked_order(state)
    if OPTIONS.delete_all_output and not OPTIONS.dryrun:
        keep_only_copies(state)
    return order


def take_charge():
    """Wait for any other Snakemake here, clear out stale results, and return the order."""
    campaign = read_campaign()
    if not RESULTS.folder.exists():
        checked_order(CampaignState(campaign, RESULTS))  # so that a refusal leaves no folder
    had_to_wait = hold_until_exit(RESULTS.folder)
    if had_to_wait:
        campaign = read_campaign()  # the config may have been edited meanwhile

    state = CampaignState(campaign, RESULTS)
    order = checked_order(state)
    had_dataset = RESULTS.dataset.exists()
    remove_stale_results(state)
    if had_dataset and not RESULTS.dataset.exists():
        # The runs that only this dataset held are now to be found in results/kept/.
        order = order_for(CampaignState(campaign, RESULTS))
        work_order.write_order(order, ORDER_FOLDER)
    if WITH_CONDA:
        lend_mdgen_to_conda()
    return order


def lend_mdgen_to_conda():
    """No channel has mdgen, so the jobs import this install, and nothing that lies beside it."""
    record = next(file for file in metadata.files("mdgen") if file.name == "METADATA")
    for folder in (Path(mdgen.__file__).parent, record.locate().parent):
        (ORDER_FOLDER / folder.name).symlink_to(folder)


if workflow.is_main_process:
    supervise_cluster_jobs()
    if STARTED_BY_HAND:
        atexit.register(shutil.rmtree, ORDER_FOLDER.absolute(), ignore_errors=True)
    try:
        ORDER = take_charge() if arguments.runs_jobs(OPTIONS) else order_without_running()
    except InputError as error:
        refuse(error)
else:  # this Snakemake runs one job on a node of a cluster
    ORDER = work_order.read_order(ORDER_FOLDER)

CONFIG = ORDER.campaign.config
MAX_JOB_MINUTES = job_setting("max_job_minutes", 24 * 60)
MODELS = [RESULTS.models / name for name in MODEL_FILES]
PARITY = RESULTS.figures / PARITY_FILE
LEARNED = [*MODELS, RESULTS.validation, PARITY] if CONFIG.train_models else []


def job_command(wildcards):
    if WITH_CONDA:
        return ["env", f"PYTHONPATH={ORDER_FOLDER}", "python", *JOB_COMMAND[1:]]
    return JOB_COMMAND


def if_stale(stage):
    """An extra input for a stage that must run again: the order, which is newer than any result."""
    return [ORDER_FOLDER / work_order.ORDER_FILE] if stage in ORDER.stale else []


def resubmissions():
    """How often a killed job starts again. The Snakemake inside a cluster's job adds none."""
    if not workflow.is_main_process:
        return 0
    return job_setting("resubmissions", 5 if ON_CLUSTER else 1)


def job_memory_mb(wildcards, attempt):
    """The estimate, then 1.5 times and then twice as much, in case a lack of memory killed it."""
    factor = min(2, (1 + attempt) / 2)
    return round(factor * ORDER.jobs[wildcards.job].memory_mb)


def job_runtime(wildcards, attempt):
    return min(ORDER.jobs[wildcards.job].runtime_minutes(attempt), MAX_JOB_MINUTES)


def mpi_resources():
    """Slurm's executor would run the job as one task, inside which the launcher waits for ever."""
    engine = CONFIG.engine
    if engine.ranks == 1:
        return {}
    return {"mpi": engine.launcher[0], "nodes": 1, "tasks": engine.ranks, "cpus_per_task": 1}


def salvage():
    """A job that failed or was killed blocks the later rules, so go on without it."""
    failed_rules = {job.rule.name for job in workflow.scheduler.failed}
    if messages.stopped.is_set() or not failed_rules & {"simulate", "train", "validate"}:
        return
    command = [*JOB_COMMAND, "salvage", *failed_rules]
    log = subprocess.run(command, stderr=subprocess.PIPE, text=True).stderr
    sys.stderr.write(log)
    messages.tell_job_errors(log)


def show_summary():
    """Sum up the campaign, unless `mdgen run` will, or the targets were a user's own rules."""
    from mdgen.cli.commands.campaign import print_summary

    needed_the_dataset = any(job.rule.name == "collect" for job in workflow.dag.jobs)
    if STARTED_BY_HAND and needed_the_dataset:
        print_summary(summarize(CampaignState(ORDER.campaign, RESULTS)))
