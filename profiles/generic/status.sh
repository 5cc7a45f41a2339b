#!/bin/sh
# Tells Snakemake whether job $1 is still in the queue of PBS or SGE, whose qstat both give the id
# in column 1 and the state in column 5. A job that has left counts as a success: if it was killed,
# Snakemake finds its output missing and resubmits it.
queue=$(qstat) || { echo running; exit; } # a scheduler that does not answer has ended no job
echo "$queue" | awk -v id="${1%%.*}" '
    BEGIN { state = "success" }
    { sub(/\..*/, "", $1) }             # drop the name of the server from an id like 12.server
    $1 != id { next }
    $5 ~ /^[CF]$/ { next }              # PBS: completed or finished
    $5 ~ /^E.*qw$/ { state = "failed" } # SGE: could not be started
    $5 !~ /^E.*qw$/ { state = "running" }
    END { print state }'
