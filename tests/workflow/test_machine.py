"""Full and read-only disks, odd temporary folders, launchers, and signals that are ignored."""

import json
import signal
import subprocess

import psutil
import pytest

pytestmark = pytest.mark.slow

QUENCH = ["quench", "SiO2", "--atoms", "150", "--protocol", "protocol.yaml"]
SMALL_DISK = "mkdir -p disk && mount -t tmpfs -o size=1m tmpfs disk && cp *.yaml disk"
FULL = f"{SMALL_DISK} && {{ cat /dev/zero >disk/filler 2>/dev/null || true; }}"
#: Snakemake can start, and the disk fills up while the jobs run.
NEARLY_FULL = f"{FULL} && truncate --size=-100K disk/filler"
READ_ONLY = f"{SMALL_DISK} && mount -o remount,ro,bind disk"


@pytest.mark.parametrize(
    ("disk", "arguments"),
    [
        (FULL, ["run", "--directory", "disk"]),
        (NEARLY_FULL, ["run", "--directory", "disk"]),
        (READ_ONLY, ["run", "--directory", "disk"]),
        (FULL, [*QUENCH, "--out", "disk/glass"]),
        (FULL, ["init", "disk/study"]),
        (FULL, ["predict", "glasses.csv", "--out", "disk/predicted.xlsx"]),
        (READ_ONLY, ["predict", "glasses.csv", "--out", "disk/predicted.xlsx"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_full_or_read_only_disk_gives_one_message(fresh, in_namespaces, disk, arguments):
    (fresh.folder / "glasses.csv").write_text("SiO2 (mol%),Na2O (mol%)\n80,20\n")
    command = [*in_namespaces(disk), fresh.bin / "mdgen", *arguments]
    done = subprocess.run(command, cwd=fresh.folder, capture_output=True, text=True, timeout=600)
    assert done.returncode == 1, done.stderr
    (message,) = [line for line in done.stderr.splitlines() if not line.endswith(" left")]
    cause = "Read-only file system" if disk == READ_ONLY else "No space left on device"
    assert message.startswith("error: ") and "disk" in message and message.endswith(cause)


def test_a_campaign_gives_the_same_numbers_with_any_tmpdir(fresh, reference, tmp_path):
    folder = tmp_path / "Müller’s 一時 $TMP #1"
    folder.mkdir()
    fresh.environment["TMPDIR"] = str(folder)
    assert fresh.run("--cores", "1")["complete"]
    assert fresh.numbers() == reference.numbers()


def test_a_quench_does_not_join_the_launcher_that_started_it(fresh):
    alone = json.loads(fresh.call("mdgen", *QUENCH, "--json")[0])
    fresh.environment |= {"PMI_FD": "9", "PMI_RANK": "0", "PMI_SIZE": "1"}
    launched = json.loads(fresh.call("mdgen", *QUENCH, "--json")[0])
    assert launched["bulk_GPa"] == alone["bulk_GPa"]


def test_sigterm_stops_a_run_that_ignores_sigint(fresh):
    """A command that a script starts with & ignores SIGINT."""
    with fresh.editing("protocol.yaml") as protocol:
        protocol["stages"][0]["time_ps"] = 10_000  # so that no job ends by itself
        protocol["segment_ps"] = 10
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    process = fresh.start("mdgen", "run")
    signal.signal(signal.SIGINT, handler)
    assert fresh.wait_for(lambda: fresh.written("runs/*/progress.json"), process)
    children = psutil.Process(process.pid).children(recursive=True)
    process.terminate()
    process.wait(timeout=30)
    assert "The same command resumes" in fresh.finish(process, status=130)[1]
    assert not psutil.wait_procs(children, timeout=30)[1]
