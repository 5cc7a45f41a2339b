# Every target first sets up what it needs in .venv. uv finds or fetches the Python that
# .python-version names, and is itself installed into .uv where the machine lacks it.
BIN := .venv/bin
UV := $(or $(shell command -v uv),.uv/bin/uv)
INSTALL := $(UV) pip install --python $(BIN)/python --constraint envs/requirements.txt
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile
EXECUTORS := $(addprefix snakemake-executor-plugin-,slurm slurm-jobstep cluster-generic)

.PHONY: setup run test test-quick test-torch test-guide docs lint format retrain pins

setup: .venv/.installed

run: setup
	$(BIN)/mdgen run $(ARGS)

test: .venv/.dev-installed
	$(PYTEST) $(ARGS)

# Leaves out the studies too. The workers fill the cores, so BLAS threads would only compete.
test-quick: .venv/.dev-installed
	OPENBLAS_NUM_THREADS=1 $(PYTEST) --override-ini testpaths=tests -m "not slow" $(ARGS)

# Tests that need PyTorch are in files named torch_test_*.py, which pytest otherwise passes over.
test-torch: .venv/.torch-installed
	$(BIN)/pytest --override-ini 'python_files=torch_test_*.py' $(ARGS)

# Any warning fails the build, a broken link or anchor among them.
docs: .venv/.docs-installed
	$(BIN)/sphinx-build --fail-on-warning --fresh-env --quiet --conf-dir docs . site

test-guide: setup
	$(BIN)/python scripts/guide_examples.py $(ARGS)

lint: .venv/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow studies
	$(BIN)/snakemake --lint

format: .venv/.dev-installed
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/snakefmt Snakefile workflow studies

# In this order, since each step reads what the one before it puts in models/.
retrain: .venv/.dev-installed
	$(BIN)/python scripts/retrain.py md
	$(BIN)/python scripts/retrain.py calibrated
	$(BIN)/snakemake --snakefile studies/hu2020/Snakefile --cores all
	$(BIN)/snakemake --snakefile studies/speciation/Snakefile --cores all
	$(BIN)/snakemake --snakefile studies/calibrated/Snakefile --cores all
	$(BIN)/python scripts/guide_examples.py --write
	$(BIN)/python -m studies.hu2020.error_budget

# Moves every pin to the newest release that pyproject.toml allows, for every platform.
pins: | $(UV)
	$(UV) pip compile pyproject.toml --all-extras --universal --upgrade --no-header --no-annotate \
		--quiet --output-file envs/requirements.txt

# From outside the clone, where pyenv's python3 would insist on the version in .python-version.
.uv/bin/uv:
	clone=$$PWD && cd / && python3 -m venv --clear "$$clone/.uv"
	.uv/bin/pip install --quiet uv

# Starts afresh when the version changes. The seed is pip, for installing extras by hand.
.venv/.created: .python-version | $(UV)
	$(UV) venv --clear --seed .venv
	touch $@

.venv/.installed: .venv/.created pyproject.toml envs/requirements.txt | $(UV)
	$(INSTALL) --compile-bytecode --editable .
	touch $@

# The executors go beside the environment, where only the cluster tests see them.
.venv/.dev-installed: .venv/.installed
	$(INSTALL) --quiet --editable '.[dev]'
	$(INSTALL) --quiet --no-deps --target .venv/executors $(EXECUTORS)
	touch $@

.venv/.docs-installed: .venv/.installed
	$(INSTALL) --quiet --editable '.[docs]'
	touch $@

.venv/.torch-installed: .venv/.dev-installed
	$(INSTALL) --quiet --editable '.[chalcogenides]'
	touch $@
