"""Rough costs of one run, for sizing jobs. They decide no result."""

from mdgen.runs.recipe import Recipe

# Rounded up from one x86-64 core. A job's time limit leaves room for a slower one.
_SECONDS_PER_ATOM_STEP = {"kernel": 0.3e-6, "pppm": 6e-6, "ewald": 15e-6}
_SECONDS_PER_ATOM_MEASURED = {"hessian": 4e-3, "strain": 25e-3}
_SECONDS_PER_ATOM_ANALYSED = 0.1e-3
_OVERHEAD_SECONDS = 2


def md_seconds(recipe: Recipe) -> float:
    """Core-seconds of the whole quench."""
    solver = "kernel" if recipe.engine.forces == "kernel" else recipe.engine.kspace
    return _SECONDS_PER_ATOM_STEP[solver] * recipe.atoms * recipe.steps


def other_seconds(recipe: Recipe) -> float:
    """Core-seconds of packing, checks, relaxation and stiffness."""
    seconds_per_configuration = _SECONDS_PER_ATOM_MEASURED[recipe.method] * recipe.atoms
    return _OVERHEAD_SECONDS + seconds_per_configuration * _configurations(recipe)


def analysis_seconds(recipe: Recipe) -> float:
    """Core-seconds of analysing the glass's structure."""
    return _SECONDS_PER_ATOM_ANALYSED * recipe.atoms


def memory_mb(recipe: Recipe) -> int:
    """The peak memory of the run's process and its MPI ranks, with room to spare."""
    python_mb = 700
    lammps_mb = 300 * recipe.engine.ranks
    atoms_mb = recipe.atoms // 8
    return python_mb + lammps_mb + atoms_mb


def disk_mb(recipe: Recipe) -> float:
    """The space that the run's folder and its row of the dataset take."""
    fixed_bytes = 25e3
    time_ps = sum(segment.time_ps for segment in recipe.protocol.segments)
    thermo_bytes = 160 * time_ps  # the history has about one row for each picosecond
    structure_bytes = recipe.atoms * (90 + 24 * _configurations(recipe))
    return (fixed_bytes + thermo_bytes + structure_bytes) / 1e6


def _configurations(recipe: Recipe) -> int:
    """How many configurations of the glass are measured."""
    average = recipe.protocol.stages[-1].average
    return average.configurations if average else 1
