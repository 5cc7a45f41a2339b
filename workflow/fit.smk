# mdgen fit: round after round of quenches, each followed by a step of the parameters, and the
# scores of held-out glasses before and after. It runs in a folder that `mdgen fit` has prepared.
import math
import sys
from pathlib import Path

import pandas as pd

from mdgen.fitting.folder import FitFolder

FOLDER = FitFolder(Path())
FIT = FOLDER.definition
HELD_OUT_GLASSES = len(pd.read_csv(FOLDER.held_out_file))
JOB = [sys.executable, "-P", "-m", "mdgen.workflow.fit_jobs"]
# Atoms times steps in one job: about a minute of work, which outlasts its start-up by far.
WORK_PER_JOB = 4e8


wildcard_constraints:
    task="rounds|scores",
    number=r"\d+",
    batch=r"\d+",


def batches_of(wildcards):
    """An even number where there are glasses enough, so that two cores finish together."""
    glasses, atoms = HELD_OUT_GLASSES, FIT.settings.score_atoms
    if wildcards.task == "rounds":
        stage = FIT.stage_of_round[int(wildcards.number)]
        glasses, atoms = stage.glasses, stage.atoms
    return min(glasses, 2 * math.ceil(glasses * atoms * FIT.protocol.steps / WORK_PER_JOB / 2))


def parameters_to_use(wildcards):
    """Marked as ancient, because a copy or a checkout gives finished rounds new dates."""
    number = int(wildcards.number) - (wildcards.task == "rounds")
    return [ancient(str(FOLDER.record_file("rounds", number)))] if number else []


def finished_batches(wildcards):
    folder = FOLDER.task_folder(wildcards.task, wildcards.number)
    return [ancient(f"{folder}/batch-{batch}.done") for batch in range(batches_of(wildcards))]


rule all:
    input:
        [FOLDER.record_file("rounds", number) for number in FIT.stage_of_round],
        [FOLDER.record_file("scores", number) for number in FIT.scored],


# The trials' own files are undeclared, so a job that is killed loses only the one in hand.
rule simulate:
    input:
        parameters_to_use,
    output:
        "work/{task}/{number}/batch-{batch}.done",
    log:
        "work/{task}/{number}/batch-{batch}.log",
    retries: 2
    resources:
        mem_mb=1500,
        runtime=120,
    params:
        job=JOB,
        batches=batches_of,
    shell:
        "{params.job:q} simulate {wildcards.task} {wildcards.number} {wildcards.batch} "
        "{params.batches} >{log:q} 2>&1 && touch {output:q}"


rule finish:
    input:
        finished_batches,
    output:
        FOLDER.record_file("{task}", "{number}"),
    log:
        "work/{task}/{number}/finish.log",
    localrule: True
    params:
        job=JOB,
    shell:
        "{params.job:q} finish {wildcards.task} {wildcards.number} >{log:q} 2>&1"
