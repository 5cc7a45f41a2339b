"""Starting Snakemake, and the jobs that its rules call."""
