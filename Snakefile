# compositions -> melt-quench -> structure -> dataset -> models -> validation -> report
# The campaign is config.yaml, or else the one file given by --configfile.
from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"


rule all:
    default_target: True
    input:
        RESULTS.dataset,
        LEARNED,
        RESULTS.report,
        RESULTS.complete,


include: "workflow/rules/simulate.smk"
include: "workflow/rules/dataset.smk"
include: "workflow/rules/learn.smk"
include: "workflow/rules/finish.smk"
