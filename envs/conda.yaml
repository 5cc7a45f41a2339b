# conda env create --file envs/conda.yaml && conda activate mdgen && pip install .
# The bounds are those of pyproject.toml.
name: mdgen
channels:
  - conda-forge
dependencies:
  - python=3.14
  - h5py>=3.16.0
  - immutables # Snakemake needs it, and pip would have to compile it
  - jinja2>=3.1.6
  - matplotlib-base>=3.11.2
  - numpy>=2.5.5
  - openpyxl>=3.1.5
  - psutil>=7.2.2
  - rich>=15.0.0
  - scipy>=1.18.1
  - pip
  # conda-forge lacks these, or these versions of them, or their builds for this Python.
  - pip:
      - ase>=3.30.0
      - beautifulsoup4>=4.15.0
      - lammps[mpi]>=2025.7.22.4.0
      - llvmlite>=0.50.0
      - numba>=0.68.1
      - pandas>=3.1.2
      - periodictable>=2.1.0
      - platformdirs>=4.16.0
      - pydantic>=2.14.4
      - pymatgen-core>=2026.12.15
      - python-calamine>=0.12.0
      - pyyaml>=6.0.5
      - scikit-learn>=1.10.0
      - snakemake>=9.27.2,<9.28
      - threadpoolctl>=3.8.0
      - typer>=0.37.1
