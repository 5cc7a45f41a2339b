# mdgen run --profile generic
# For PBS, Torque and SGE. Needs the `generic` extra, and a file system that all nodes share.
executor: cluster-generic
jobs: 200 # queued or running at once
latency-wait: 60

# Keep one of these. The command must print the job's id.
# Torque, and PBS Pro:
cluster-generic-submit-cmd: >-
  mkdir -p results/logs/qsub &&
  qsub -V -j oe -o results/logs/qsub/{rule}-{jobid}.log
  -l nodes=1:ppn={threads},mem={resources.mem_mb}mb,walltime=$((60*{resources.runtime}))
# SGE, where the name of the parallel environment depends on the site:
# cluster-generic-submit-cmd: >-
#   mkdir -p results/logs/qsub &&
#   qsub -terse -V -cwd -j y -o results/logs/qsub/{rule}-{jobid}.log -S /bin/sh -pe smp {threads}
#   -l mem_free=$(({resources.mem_mb}/{threads}))M,h_rt=$((60*{resources.runtime}))
cluster-generic-status-cmd: status.sh
cluster-generic-cancel-cmd: qdel
max-status-checks-per-second: 1

resources:
  minutes_per_job: 30 # short glasses are grouped into jobs of about this length
  max_job_minutes: 1440 # the queue's time limit; longer work is resubmitted and resumes
  resubmissions: 5 # of a job that is cancelled, killed or out of time
