# Every target sets itself up. It needs only make and Python 3.11 or later.

PYTHON ?= python3
UV := .tools/bin/uv
RUN := $(UV) run --no-sync

# The tests start hundreds of Python processes, and each would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: lab test test-model test-install lint format environment

lab: $(UV)
	$(UV) run --locked --no-dev --group lab --extra local \
		jupyter lab $(if $(filter 0,$(shell id -u)),--allow-root) $(ARGS)

test: environment
	$(RUN) pytest -n 2 --dist loadfile -rsfE \
		--ignore tests/model --ignore tests/bench --ignore tests/install $(ARGS)

test-model: environment
	$(RUN) pytest tests/model -s $(ARGS)

test-install: environment
	$(RUN) pytest tests/install $(ARGS)

lint: environment
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(RUN) mypy
	$(RUN) mypy widgets/build
	$(RUN) lint-imports
	$(RUN) npm run --silent lint

format: environment
	$(RUN) ruff check --fix-only
	$(RUN) ruff format
	$(RUN) npm run --silent format

# The second test finds a cached install whose built files were cleaned away.
environment: $(UV)
	$(UV) sync --locked --all-extras
	@test -d node_modules -a -d widgets/wuu_widgets/static \
		|| $(RUN) python widgets/build/front_end.py

# Debian ships Python without venv's pip, and some systems without pip itself, so try both.
$(UV):
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --target .tools uv \
		|| ($(PYTHON) -m venv .tools && .tools/bin/python -m pip install --quiet uv)
