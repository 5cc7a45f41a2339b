import numpy as np
import pytest

from mdgen.errors import InputError
from mdgen.simulate.box import Box
from mdgen.simulate.checkpoint import Checkpoints, read_archive, write_archive
from mdgen.simulate.quench_state import QuenchState


def state(segments_done):
    numbers = np.random.default_rng(segments_done).normal(size=(3, 3))
    box = Box(("O", "Si"), np.array([0, 0, 1]), numbers, 9 * np.eye(3))
    return QuenchState(segments_done, box, numbers, np.empty((0, 8)), np.empty((0, 3, 3)), {}, 1.0)


def test_no_flipped_byte_or_truncation_gives_other_numbers(tmp_path):
    path, values = tmp_path / "archive.npz", np.random.default_rng(0).normal(size=8)
    write_archive(path, {"owner": "me"}, {"first": values, "second": values})
    whole = path.read_bytes()
    for index in range(len(whole)):
        path.write_bytes(whole[:index] + bytes([whole[index] ^ 0x55]) + whole[index + 1 :])
        if stored := read_archive(path):
            assert stored[0] == {"owner": "me"}
            assert np.array_equal([stored[1]["first"], stored[1]["second"]], [values, values])
        path.write_bytes(whole[:index])
        assert read_archive(path) is None


def test_a_damaged_checkpoint_never_displaces_the_good_one(tmp_path):
    checkpoints = Checkpoints(tmp_path / "end.npz", "me")
    for segments_done in (1, 2, 3):
        checkpoints.save(state(segments_done), {})
    for _ in range(2):
        (tmp_path / "end-checkpoint.npz").write_text("damaged")
        restored, _notes = checkpoints.load()
        assert np.array_equal(restored.velocities_A_ps, state(2).velocities_A_ps)
        checkpoints.save(state(3), {})


def test_another_quench_does_not_resume_from_it(tmp_path):
    Checkpoints(tmp_path / "end.npz", "me").save(state(1), {})
    assert Checkpoints(tmp_path / "end.npz", "you").load() is None


def test_a_newer_format_is_refused_and_kept(tmp_path):
    write_archive(tmp_path / "end-checkpoint.npz", {"format_version": 2}, {})
    with pytest.raises(InputError, match="newer mdgen"):
        Checkpoints(tmp_path / "end.npz", "me").load()
    assert (tmp_path / "end-checkpoint.npz").exists()
