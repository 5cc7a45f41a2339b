# Quenches, measures and analyses some glasses, or only analyses those that lie in a dataset.
# Checkpoints and results in results/runs/ are undeclared: Snakemake deletes a failed job's outputs.
# The job itself makes its marker, so that a missing one shows a kill that no scheduler reported.
rule simulate:
    output:
        ORDER_FOLDER / "{job}.done",
    log:
        "results/logs/simulate/{job}.log",
    retries: resubmissions()
    conda:
        ENVIRONMENT
    threads: CONFIG.engine.cores
    resources:
        **mpi_resources(),
        mem_mb=job_memory_mb,
        runtime=job_runtime,
    params:
        mdgen=job_command,
    shell:
        "{params.mdgen:q} simulate {wildcards.job:q} >{log:q} 2>&1 && touch {output:q}"
