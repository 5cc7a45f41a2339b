rule write_report:
    input:
        RESULTS.dataset,
        LEARNED,
        if_stale("report"),
    output:
        RESULTS.report,
    log:
        RESULTS.log("report"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        mdgen=job_command,
    shell:
        "{params.mdgen:q} report >{log:q} 2>&1"


# Fails while any glass is missing. It then has no output, so the next start fails again.
rule check:
    input:
        RESULTS.dataset,
        LEARNED,
        RESULTS.report,
    output:
        touch(RESULTS.complete),
    log:
        "results/logs/check.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        mdgen=job_command,
    shell:
        "{params.mdgen:q} check >{log:q} 2>&1"


onsuccess:
    show_summary()


onerror:
    salvage()
    show_summary()
