rule train:
    input:
        RESULTS.dataset,
        if_stale("models"),
    output:
        MODELS,
    log:
        "results/logs/train.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        mdgen=job_command,
    shell:
        "{params.mdgen:q} train >{log:q} 2>&1"


rule validate:
    input:
        RESULTS.dataset,
        MODELS,
        if_stale("scores"),
    output:
        report(RESULTS.validation, category="Validation"),
        report(PARITY, category="Validation"),
    log:
        "results/logs/validate.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        mdgen=job_command,
    shell:
        "{params.mdgen:q} validate >{log:q} 2>&1"
