# Every target first sets up what it needs in .venv. Only Python 3.11 or later is assumed.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup run test lint format retrain pins

setup: .venv/.installed

run: setup
	$(BIN)/mdgen run $(ARGS)

test: .venv/.dev-installed
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

format: .venv/.dev-installed
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/snakefmt Snakefile workflow

# In this order, since each step reads what the one before it puts in models/.
retrain: .venv/.dev-installed
	$(BIN)/snakemake --cores all reference_study speciation
	$(BIN)/snakemake --cores all calibrated
	$(BIN)/python benchmarks/tutorial.py
	$(BIN)/python benchmarks/error_budget.py

# Moves every pin to the newest release that pyproject.toml allows.
pins:
	$(PYTHON) -m venv --clear .venv/pins
	.venv/pins/bin/pip install --quiet '.[dev,slurm,generic]'
	.venv/pins/bin/pip freeze --exclude mdgen | sed 's/+cpu$$//' > envs/requirements.txt
	rm -r .venv/pins

.venv/.installed: pyproject.toml envs/requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint envs/requirements.txt --editable .
	touch $@

# The executors go beside the environment, where only the cluster tests see them.
.venv/.dev-installed: .venv/.installed
	$(BIN)/pip install --quiet --constraint envs/requirements.txt --editable '.[dev]'
	$(BIN)/pip install --quiet --constraint envs/requirements.txt --no-deps --upgrade \
		--target .venv/executors $(addprefix snakemake-executor-plugin-,slurm slurm-jobstep cluster-generic)
	touch $@
