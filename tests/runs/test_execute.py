import resource
import shutil
import signal
import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest

from mdgen.errors import SimulationError
from mdgen.measure import elastic
from mdgen.runs import execute as execution
from mdgen.runs.execute import execute
from mdgen.runs.folder import locked, result_file
from mdgen.runs.record import read_record
from mdgen.runs.status import RunStatus, run_status
from mdgen.simulate.protocol import Protocol

pytestmark = pytest.mark.slow

SEGMENT_STEPS = 250


def assert_same(record, expected):
    assert record.attempts == expected.attempts
    glass, other = record.glass, expected.glass
    assert (glass.properties, glass.checks) == (other.properties, other.checks)
    assert np.array_equal(glass.stiffness_GPa, other.stiffness_GPa)
    assert np.array_equal(glass.box.positions_A, other.box.positions_A)
    assert np.array_equal(list(glass.thermo.values()), list(other.thermo.values()))


def visible(folder):
    return sorted(
        path.name for path in folder.iterdir() if not path.name.startswith((".lock", ".claim-"))
    )


def interrupt(recipe, folder, after_segments):
    def stop(progress):
        if progress.steps_done >= after_segments * SEGMENT_STEPS:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        execute(recipe, folder, stop)


def resume(recipe, folder):
    """The record, and what was reported on the way to it."""
    seen = []
    return execute(recipe, folder, seen.append), seen


@pytest.fixture(scope="module")
def finished(recipe, tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    return execute(recipe, folder), folder


@pytest.fixture
def expected(finished):
    return finished[0]


@pytest.fixture
def done_folder(finished, tmp_path):
    return shutil.copytree(finished[1], tmp_path / 'moved {here}, $it\'s "odd"')


def test_a_finished_run_keeps_two_files_and_is_not_repeated(recipe, expected, done_folder):
    assert 1.8 < expected.glass.properties["density_g_cm3"] < 3
    assert visible(done_folder) == ["quench-0.npz", f"result-{recipe.measurement}.npz"]
    assert run_status(recipe, done_folder) == RunStatus("done", 1.0)
    record, seen = resume(recipe, done_folder)
    assert seen == []
    assert_same(record, expected)


def test_a_run_without_a_folder_gives_the_same_bits(recipe, expected):
    assert_same(execute(recipe, None), expected)


def test_another_method_repeats_no_md(recipe, expected, done_folder):
    record, seen = resume(replace(recipe, method="strain"), done_folder)
    assert [progress.phase for progress in seen] == ["measuring"]
    assert record.glass.properties == pytest.approx(expected.glass.properties, rel=0.05)
    assert record.glass.properties != expected.glass.properties
    assert_same(read_record(recipe, done_folder), expected)


def test_a_damaged_result_is_measured_again(recipe, expected, done_folder):
    result_file(done_folder, recipe.measurement).write_bytes(b"")
    record, seen = resume(recipe, done_folder)
    assert [progress.phase for progress in seen] == ["measuring"]
    assert_same(record, expected)


def test_the_files_of_another_run_are_not_taken_for_its_own(recipe, done_folder):
    assert read_record(replace(recipe, seed=1), done_folder) is None


@pytest.mark.parametrize(("damaged", "restart"), [(0, 3), (1, 2), (2, 0)])
def test_a_run_resumes_from_its_newest_whole_checkpoint(
    recipe, expected, tmp_path, damaged, restart
):
    interrupt(recipe, tmp_path, after_segments=3)
    assert run_status(recipe, tmp_path) == RunStatus("pending", 750 / 1100)
    for name in ["quench-0-checkpoint.npz", "quench-0-checkpoint-previous.npz"][:damaged]:
        content = bytearray((tmp_path / name).read_bytes())
        content[len(content) // 2] ^= 1
        (tmp_path / name).write_bytes(content)
    record, seen = resume(recipe, tmp_path)
    assert seen[0].steps_done == restart * SEGMENT_STEPS
    assert_same(record, expected)


@pytest.mark.parametrize("kill", [signal.SIGTERM, signal.SIGKILL, signal.SIGINT])
def test_a_killed_process_is_resumed_with_no_unlocking(recipe, expected, tmp_path, kill):
    code = (
        "import sys, pathlib, signal; from mdgen.runs.execute import Recipe, execute\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "def tell(progress):\n"
        "    if progress.steps_done == 250: print(flush=True); input()\n"
        "    if progress.phase == 'measuring': signal.pause()\n"
        "execute(Recipe.from_json(sys.argv[1]), pathlib.Path(sys.argv[2]), tell)"
    )
    command = [sys.executable, "-c", code, recipe.to_json(), tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        status = run_status(recipe, tmp_path)
        process.stdin.write(b"\n")
        process.stdin.flush()
        threading.Event().wait(0.05)
        process.send_signal(kill)
    assert status == RunStatus("running", 250 / 1100)
    assert process.returncode == -kill
    assert run_status(recipe, tmp_path).state == "pending"
    (tmp_path / ".partial-0123abcd-quench-0-checkpoint.npz").write_text("half")
    record, seen = resume(recipe, tmp_path)
    assert seen[0].steps_done >= SEGMENT_STEPS
    assert_same(record, expected)
    assert len(visible(tmp_path)) == 2


def test_averaged_configurations_survive_an_interruption(recipe, tmp_path, monkeypatch):
    averaging = {
        "ensemble": "nvt",
        "time_ps": 2,
        "average": {"configurations": 2, "every_steps": 5},
    }
    stages = [*recipe.protocol.stages[:2], averaging]
    averaged = replace(recipe, protocol=Protocol(timestep_fs=2, segment_ps=0.5, stages=stages))
    measure, measured = elastic.measure_elastic, []

    def watched(*arguments, **options):
        measured.append(measure(*arguments, **options))
        return measured[-1]

    monkeypatch.setattr(elastic, "measure_elastic", watched)
    undisturbed = execute(averaged, None)
    first, second = (each.density_g_cm3 for each in measured)
    assert undisturbed.glass.properties["density_g_cm3"] == (first + second) / 2
    interrupt(averaged, tmp_path, after_segments=5)  # halfway through the first window
    assert_same(execute(averaged, tmp_path), undisturbed)


def test_a_full_disk_is_no_physics_failure(recipe, expected, tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def fill(progress):
        if progress.steps_done == 2 * SEGMENT_STEPS:
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))

    try:
        with pytest.raises(OSError):
            execute(recipe, tmp_path, fill)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert run_status(recipe, tmp_path).state == "pending"
    record, seen = resume(recipe, tmp_path)
    assert seen[0].steps_done == 2 * SEGMENT_STEPS
    assert_same(record, expected)


def test_a_second_process_waits_and_takes_the_result(recipe, expected, finished, tmp_path):
    waiting, records, seen = threading.Event(), [], []

    def second():
        records.append(execute(recipe, tmp_path, lambda each: (seen.append(each), waiting.set())))

    with locked(tmp_path):  # flock tells open files apart, even within one process
        thread = threading.Thread(target=second)
        thread.start()
        assert waiting.wait(60)
        assert visible(tmp_path) == []
        shutil.copy(result_file(finished[1], recipe.measurement), tmp_path)
    thread.join()
    assert [progress.phase for progress in seen] == ["waiting"]
    assert_same(records[0], expected)


def test_a_run_resumed_elsewhere_records_both_environments(recipe, tmp_path, monkeypatch):
    interrupt(recipe, tmp_path, after_segments=4)
    here = execution.environment()
    monkeypatch.setattr(execution, "environment", lambda: here | {"cpu": "another"})
    record = execute(recipe, tmp_path)
    assert {each["cpu"] for each in record.environments} == {here["cpu"], "another"}


def test_a_failed_measurement_is_retried_on_a_new_glass(recipe, expected, done_folder, monkeypatch):
    result_file(done_folder, recipe.measurement).unlink()
    measure = elastic.measure_elastic

    def fail_once(*_, **__):
        monkeypatch.setattr(elastic, "measure_elastic", measure)
        raise SimulationError("unstable", "a soft mode")

    monkeypatch.setattr(elastic, "measure_elastic", fail_once)
    record = execute(recipe, done_folder)
    assert record.attempts == (
        (recipe.md_seed(0), "unstable", "a soft mode"),
        (recipe.md_seed(1), None, None),
    )
    assert record.glass.properties != expected.glass.properties


def test_a_boiling_melt_becomes_a_failure_record(recipe, tmp_path):
    stage = {"ensemble": "npt", "temperature_K": 12_000, "pressure_GPa": 0, "time_ps": 3}
    protocol = Protocol(timestep_fs=1, segment_ps=0.3, barostat_ps=0.2, stages=[stage])
    boiling = replace(recipe, units={"SiO2": 20, "K2O": 20}, protocol=protocol, retries=1)
    record = execute(boiling, tmp_path)
    assert not record.ok
    assert [attempt.cause for attempt in record.attempts] == ["boiled", "boiled"]
    status = run_status(boiling, tmp_path)
    assert (status.state, status.cause) == ("failed", "boiled")
    assert resume(boiling, tmp_path)[1] == []

    patient = replace(boiling, retries=2)
    assert run_status(patient, tmp_path).state == "pending"
    record, seen = resume(patient, tmp_path)
    assert len(record.attempts) == 3
    assert {progress.attempt for progress in seen} == {2}
