# Trains the models on the training glasses.
rule train:
    input:
        RESULTS.dataset,
        if_stale("models"),
    output:
        MODELS,
    log:
        RESULTS.log("models"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        mdgen=job_command,
    shell:
        "{params.mdgen:q} train >{log:q} 2>&1"


# Scores the models on the validation glasses.
rule validate:
    input:
        RESULTS.dataset,
        MODELS,
        if_stale("scores"),
    output:
        report(RESULTS.validation, category="Validation"),
        report(PARITY, category="Validation"),
    log:
        RESULTS.log("scores"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        mdgen=job_command,
    shell:
        "{params.mdgen:q} validate >{log:q} 2>&1"
