"""One folder and several machines, whose flocks do not see each other."""

import errno
import fcntl
import os
import socket
import subprocess
import sys
import threading
import time

import pytest

from mdgen.files import atomic_write
from mdgen.runs.claims import LAPSE_SECONDS
from mdgen.runs.folder import is_locked, locked

COUNT_TO_FIVE = """
import sys, time
from pathlib import Path
from mdgen.files import atomic_write
from mdgen.runs.folder import locked

folder = Path(sys.argv[1])
print("ready", flush=True)
input()
for _ in range(5):
    with locked(folder), atomic_write(folder / "count") as scratch:
        scratch.write_text(str(int((folder / "count").read_text()) + 1))
        time.sleep(0.05)
"""


def claim_of(folder, machine, age_seconds=0):
    claim = folder / f".claim-{machine}"
    claim.touch()
    os.utime(claim, (time.time() - age_seconds,) * 2)
    return claim


def must_not_wait():
    pytest.fail("it waits for a folder that nobody holds")


@pytest.mark.slow
def test_nodes_with_flocks_of_their_own_take_turns(tmp_path, in_namespaces):
    """Each node has its own name, and its own file mounted over the lock file."""
    folder = tmp_path / "run"
    folder.mkdir()
    (folder / ".lock").touch()
    (folder / "count").write_text("0")
    nodes = []
    for name in ("one", "two", "three"):
        (tmp_path / name).touch()
        command = in_namespaces(f"hostname {name} && mount --bind {name} run/.lock")
        command += [sys.executable, "-c", COUNT_TO_FIVE, folder]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        nodes.append(subprocess.Popen(command, cwd=tmp_path, **pipes))
    for node in nodes:
        assert node.stdout.readline() == b"ready\n"
    for node in nodes:
        node.stdin.write(b"go\n")
        node.stdin.flush()
    for node in nodes:
        node.communicate(timeout=120)
    assert [node.returncode for node in nodes] == [0, 0, 0]
    assert (folder / "count").read_text() == "15"


def test_the_claim_of_a_dead_process_keeps_nobody_waiting(tmp_path):
    claim_of(tmp_path, socket.gethostname())
    claim_of(tmp_path, "lost-node", LAPSE_SECONDS + 1)
    assert not is_locked(tmp_path)
    with locked(tmp_path, must_not_wait):
        assert is_locked(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == [".lock"]


def test_a_run_on_another_node_shows_as_running(tmp_path):
    claim_of(tmp_path, "other-node", LAPSE_SECONDS / 2)
    assert is_locked(tmp_path)


def test_a_process_that_lost_its_claim_while_paused_changes_no_file(tmp_path):
    result = tmp_path / "result"
    with locked(tmp_path):
        (claim,) = tmp_path.glob(".claim-*")
        claim.unlink()
        result.write_text("the other node's")
        with pytest.raises(OSError, match="another machine"), atomic_write(result) as scratch:
            scratch.write_text("late")
    assert result.read_text() == "the other node's"


def test_a_file_system_without_flock_still_keeps_two_apart(tmp_path, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, "as on Lustre mounted with noflock")

    monkeypatch.setattr(fcntl, "flock", unsupported)
    waiting, entered = threading.Event(), threading.Event()

    def second():
        with locked(tmp_path, waiting.set):
            entered.set()

    thread = threading.Thread(target=second)
    with locked(tmp_path):
        thread.start()
        assert waiting.wait(30) and is_locked(tmp_path) and not entered.is_set()
    thread.join()
    assert entered.is_set()
