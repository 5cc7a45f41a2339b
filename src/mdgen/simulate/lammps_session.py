"""The only module that imports LAMMPS."""

import ctypes
import importlib.metadata
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from tempfile import TemporaryFile, gettempdir
from typing import Any, Self

import numpy as np

from mdgen.constants import Floats
from mdgen.errors import InputError, SimulationError
from mdgen.simulate.box import Box

_Callback = ctypes.CFUNCTYPE(
    None, ctypes.c_void_p, ctypes.c_int64, ctypes.c_int, *[ctypes.c_void_p] * 3
)
_SORTING_BIN_A = 5.0
#: Words of LAMMPS's errors that mean the physics failed, and not the input or the machine.
_CAUSES = {
    "Lost atoms": "lost_atoms",
    "Out of range atoms": "lost_atoms",
    "Non-numeric": "not_finite",
    "table inner cutoff": "collapsed_pair",
    "Neighbor list overflow": "collapsed",
}
#: How the variables start by which srun, mpiexec and the like tell a process that it is a rank.
RANK_VARIABLES = ("PMI_", "PMIX_", "OMPI_COMM_WORLD_", "HYDI_", "PALS_")
#: Without these settings, MPI would open TCP listeners even for one rank.
_NO_NETWORK = {"UCX_TLS": "self,sm", "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,sm"}


@contextmanager
def _starting_environment(among_ranks: bool) -> Iterator[None]:
    """Change the environment for as long as LAMMPS and MPI take to start."""
    # With this set, LAMMPS threads its FFTs, and the last digits would depend on the cores.
    changes: dict[str, str | None] = {"OMP_NUM_THREADS": None}
    if not among_ranks:
        changes |= _NO_NETWORK
        # A lone LAMMPS must not join the launcher that started Python, or MPI aborts the process.
        # Open MPI also takes Slurm's own variables for a sign of such a launcher.
        for name in os.environ:
            if name.startswith((*RANK_VARIABLES, "SLURM_")):
                changes[name] = None
    before = {name: os.environ.get(name) for name in changes}
    _set_variables(changes)
    try:
        yield
    finally:
        _set_variables(before)


def _set_variables(values: Mapping[str, str | None]) -> None:
    """Set these environment variables, and remove those whose value is None."""
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


@cache
def _library() -> Any:
    """The module `lammps`, ready to use."""
    import lammps

    # PyPI's build cannot find the MPI library that pip put beside it, so that is loaded first.
    with suppress(importlib.metadata.PackageNotFoundError):
        requirements = importlib.metadata.requires("lammps") or []
        if any("mpich" in requirement for requirement in requirements):
            for file in importlib.metadata.files("mpich") or []:
                if file.name in ("libmpi.so.12", "libmpi.12.dylib"):
                    ctypes.CDLL(str(file.locate()), ctypes.RTLD_GLOBAL)
    return lammps


@contextmanager
def readable_by_lammps(text: str) -> Iterator[str]:
    """Put `text` into a temporary file, and yield a name by which LAMMPS can open it.

    The name is that of the file's descriptor. Its real path would not do, because TMPDIR may have
    letters that LAMMPS rewrites or characters that it takes for syntax.
    """
    try:
        with TemporaryFile("w+") as file:
            file.write(text)
            file.seek(0)
            yield f"/dev/fd/{file.fileno()}"
    except OSError as error:
        error.filename = error.filename or gettempdir()  # a full disk names no file
        raise


@cache
def lammps_version() -> str:
    """Like ``20250722``."""
    with Session() as session:
        return str(session.version)


class Session:
    """One LAMMPS instance in `metal` units. Arrays keep the order of the box it was given."""

    def __init__(self, arguments: Sequence[str] = (), *, among_ranks: bool = False) -> None:
        quiet = ["-log", "none", "-screen", "none", "-nocite"]
        with _starting_environment(among_ranks):
            library = _library()
            try:
                self._lammps = library.lammps(cmdargs=[*quiet, *arguments])
            except Exception as error:
                if not arguments:
                    raise
                raise InputError(f"lammps_args: LAMMPS refuses '{' '.join(arguments)}'") from error
        self._failure: BaseException | None = None
        self._callback: Any = None
        self._last_step_served = -1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._lammps.close()

    @property
    def version(self) -> int:
        return self._lammps.version()

    @property
    def rank(self) -> int:
        return self._lammps.extract_setting("world_rank")

    @property
    def ranks(self) -> int:
        return self._lammps.extract_setting("world_size")

    def wait_for_all_ranks(self) -> None:
        """Gathering any array needs every rank, so it serves as a barrier."""
        self.vectors("x")

    @property
    def step(self) -> int:
        return self._lammps.extract_global("ntimestep")

    def command(self, text: str) -> None:
        """Run lines of LAMMPS input. An error in the force callback is raised here."""
        try:
            self._lammps.commands_string(text)
        except Exception as error:
            if self._failure is None:
                for words, cause in _CAUSES.items():
                    if words in str(error):
                        raise SimulationError(cause, str(error).splitlines()[0]) from None
                raise
        if self._failure is not None:
            raise self._failure

    def run(self, arguments: str) -> None:
        """Give LAMMPS's `run` command, with these arguments."""
        self.command(f"run {arguments} post no")
        if self._callback is not None and self._last_step_served != self.step:
            raise KeyboardInterrupt  # Ctrl-C cut the last step short; see `take_forces_from`

    def create(self, box: Box, charges_e: Floats, masses_amu: Floats, *, tilted: bool) -> None:
        """Put the atoms in a cell centred on the origin. The cell must be lower triangular."""
        cell = np.tril(box.cell_A)
        low = -np.diag(box.cell_A) / 2
        bounds = " ".join(f"{each!r} {-each!r}" for each in low.tolist())
        xy, xz, yz = float(cell[1, 0]), float(cell[2, 0]), float(cell[2, 1])
        region = f"prism {bounds} {xy!r} {xz!r} {yz!r}" if tilted else f"block {bounds}"
        self.command(f"""
            units metal
            atom_style charge
            atom_modify map array
            region cell {region}
            create_box {len(box.species)} cell
            thermo_style custom step
        """)
        # LAMMPS takes only atoms inside the cell. `unwrapped_A` adds their images back.
        fractional = (box.positions_A - low) @ np.linalg.inv(cell)
        self._images = np.floor(fractional)
        inside = np.clip(fractional - self._images, 1e-14, 1 - 1e-14) @ cell + low
        # Neighbours in space go side by side in memory, so that threads share few cache lines.
        order = np.lexsort((inside // _SORTING_BIN_A).T[::-1])
        self.kinds_in_memory = box.kinds[order]
        ids = (order + 1).tolist()  # LAMMPS counts atoms and types from 1
        types = (self.kinds_in_memory + 1).tolist()
        self._lammps.create_atoms(len(box), ids, types, inside[order].ravel().tolist())
        for kind, (charge, mass) in enumerate(zip(charges_e, masses_amu, strict=True), 1):
            self.command(f"mass {kind} {float(mass)!r}\nset type {kind} charge {float(charge)!r}")
        self.command("compute unwrapped all property/atom xu yu zu")

    @property
    def cell_A(self) -> Floats:
        low, high, xy, yz, xz, *_ = self._lammps.extract_box()
        x, y, z = np.subtract(high, low)
        return np.array([[x, 0, 0], [xy, y, 0], [xz, yz, z]])

    def vectors(self, name: str) -> Floats:
        """(atoms, 3) values of ``x``, ``v`` or ``f``, or of a compute or fix like ``f_mean``."""
        return np.ctypeslib.as_array(self._lammps.gather(name, 1, 3)).reshape(-1, 3).copy()

    def unwrapped_A(self, name: str = "c_unwrapped") -> Floats:
        """Unwrapped positions, or their mean, in the periodic images that `create` was given."""
        return self.vectors(name) + self._images @ self.cell_A

    def set_vectors(self, name: str, values: Floats) -> None:
        flat = np.ascontiguousarray(values, float).ravel()
        self._lammps.scatter_atoms(name, 1, 3, np.ctypeslib.as_ctypes(flat))

    def thermo(self, keyword: str) -> float:
        return self._lammps.get_thermo(keyword)

    def fix_table(self, name: str, rows: int, columns: int) -> Floats:
        """The global array of a fix."""
        read = self._lammps.extract_fix
        return np.array([[read(name, 0, 2, i, j) for j in range(columns)] for i in range(rows)])

    def take_forces_from(
        self, compute: Callable[[int, Floats, Floats, Floats], tuple[float, Floats]]
    ) -> None:
        """Get all forces of an untilted box from Python, through `fix external`.

        `compute` takes the step, the cell's three lengths, the positions and the forces to fill.
        It returns the energy and the virial in Voigt order. LAMMPS then needs no neighbour lists,
        so both arrays stay in the order of `kinds_in_memory`.
        """
        self.command("""
            pair_style none
            atom_modify sort 0 0
            neighbor 0.0 nsq
            neigh_modify once yes exclude group all all
            fix external all external pf/callback 1 1
            fix_modify external energy yes virial yes
        """)
        # These arrays are views of LAMMPS's own memory, so they follow the simulation.
        library, handle = self._lammps.lib, self._lammps.lmp
        positions = self._lammps.numpy.extract_atom("x")[: len(self._images)]
        forces = self._lammps.numpy.fix_external_get_force("external")[: len(self._images)]
        library.lammps_extract_global.restype = ctypes.POINTER(ctypes.c_double)
        high = np.ctypeslib.as_array(library.lammps_extract_global(handle, b"boxhi"), (3,))
        virial = np.zeros(6)
        virial_pointer = np.ctypeslib.as_ctypes(virial)
        lammps_order = np.array([0, 1, 2, 5, 4, 3])  # xx, yy, zz, xy, xz, yz, from Voigt order

        def serve(_caller: Any, step: int, _atoms: int, _ids: Any, _x: Any, _f: Any) -> None:
            try:
                # Ctrl-C can strike before this block. ctypes then drops it, and a step is missed.
                if step > self._last_step_served + 1:
                    raise KeyboardInterrupt
                energy_eV, voigt = compute(step, 2 * high, positions, forces)
                voigt.take(lammps_order, out=virial)
                library.lammps_fix_external_set_virial_global(handle, b"external", virial_pointer)
                library.lammps_fix_external_set_energy_global(handle, b"external", energy_eV)
                self._last_step_served = step
            except BaseException as error:  # ctypes would swallow it and go on with stale forces
                self._failure = self._failure or error
                self._lammps.force_timeout()

        self._callback = _Callback(serve)
        # Indexing gives a copy of the function, which can have argument types of its own.
        attach = library["lammps_set_fix_external_callback"]
        attach.argtypes = [ctypes.c_void_p, ctypes.c_char_p, _Callback, ctypes.c_void_p]
        attach(handle, b"external", self._callback, handle)  # the last must not be null
