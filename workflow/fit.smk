# mdgen fit: round after round of quenches, each followed by a step of the parameters.
# It runs in a folder that `mdgen fit` has prepared.
import math
import sys
from pathlib import Path

from mdgen.fitting.folder import FitFolder

FOLDER = FitFolder(Path())
STAGES = FOLDER.definition.stage_of_round
JOB = [sys.executable, "-P", "-m", "mdgen.workflow.fit_jobs"]
# Enough atoms for a job to outlast its start-up by far: about a minute of work.
ATOMS_PER_JOB = 15_000


wildcard_constraints:
    round=r"\d+",
    batch=r"\d+",


def batches_of(wildcards):
    """An even number, so that two cores finish together."""
    stage = STAGES[int(wildcards.round)]
    return min(stage.glasses, 2 * math.ceil(stage.glasses * stage.atoms / ATOMS_PER_JOB / 2))


def round_before(wildcards):
    """Marked as ancient, because a copy or a checkout gives finished rounds new dates."""
    number = int(wildcards.round)
    return [ancient(str(FOLDER.round_file(number - 1)))] if number > 1 else []


def markers_of_round(wildcards):
    return [
        ancient(f"work/{wildcards.round}/batch-{batch}.done")
        for batch in range(batches_of(wildcards))
    ]


rule all:
    input:
        FOLDER.round_file(len(STAGES)),


# The trials' own files are undeclared, so a job that is killed loses only the one in hand.
rule simulate:
    input:
        round_before,
    output:
        "work/{round}/batch-{batch}.done",
    log:
        "work/{round}/batch-{batch}.log",
    retries: 2
    resources:
        mem_mb=1000,
        runtime=60,
    params:
        job=JOB,
        batches=batches_of,
    shell:
        "{params.job:q} simulate {wildcards.round} {wildcards.batch} {params.batches} "
        ">{log:q} 2>&1 && touch {output:q}"


rule step:
    input:
        markers_of_round,
    output:
        FOLDER.round_file("{round}"),
    log:
        "work/{round}/step.log",
    localrule: True
    params:
        job=JOB,
    shell:
        "{params.job:q} step {wildcards.round} >{log:q} 2>&1"
