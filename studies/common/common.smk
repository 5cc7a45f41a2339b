# What every study's Snakefile starts with.
# A study rewrites its page and figures, which git tracks. No rule declares them as outputs,
# since Snakemake deletes a job's outputs before it starts.
import sys
from pathlib import Path

FOLDER = Path(workflow.basedir)
CLONE = FOLDER.parents[1]
RESULTS = f"results/studies/{FOLDER.name}"
#: Takes the name of a function in the study's jobs.py, and then that function's arguments.
JOB = ["env", f"PYTHONPATH={CLONE}", sys.executable, "-P", "-m", f"studies.{FOLDER.name}.jobs"]
REFERENCE_BATCHES = sorted(CLONE.glob("datasets/reference/reference-batch*.h5"))
SCIGLASS = CLONE / "datasets/sciglass/glasses.csv.gz"
CHALCOGENIDES = CLONE / "datasets/sciglass/chalcogenides.csv.gz"
