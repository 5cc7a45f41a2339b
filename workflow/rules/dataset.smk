# Gathers the finished runs into one file, once every job has left its marker.
rule collect:
    input:
        expand(ORDER_FOLDER / "{job}.done", job=ORDER.jobs),
        if_stale("dataset"),
    output:
        RESULTS.dataset,
    log:
        RESULTS.log("dataset"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        mdgen=job_command,
    shell:
        "{params.mdgen:q} collect >{log:q} 2>&1"
