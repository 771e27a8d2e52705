PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench pictures pins

run: .venv/serve
	$(BIN)/fourlens serve $(ARGS)

test: .venv/dev
	$(BIN)/pytest $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/hadolint Dockerfile

# make bench DATA=folder; docs/measurements.md says what the folder holds.
bench: .venv/dev
	$(BIN)/pip install --quiet -r benchmarks/requirements.txt
	for name in bayes scene; do $(BIN)/python benchmarks/$$name.py || exit; done
	for name in people face_peers medoids pages regions video starting interfaces service load cluster \
		land_accuracy face_accuracy page_accuracy office_paper hair_accuracy hair_editing skin_tones; do \
		$(BIN)/python benchmarks/$$name.py $(DATA) || exit; done

pictures: .venv/dev
	PYTHONPATH=tests $(BIN)/python docs/pictures/take.py

# Writes the pinned lists again from pyproject.toml. Needs uv.
PIN := uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate \
	--override requirements/overrides.txt
pins:
	$(PIN) --extra train --extra dask --extra dev -o requirements/dev.txt
	$(PIN) --extra train --constraint requirements/dev.txt -o requirements/train.txt
	$(PIN) --constraint requirements/dev.txt -o requirements/serve.txt

NEEDS := fourlens needs Python 3.11 to 3.14, on Linux with glibc 2.28 or later (x86-64 or ARM64) or on \
	macOS 14 or later with Apple silicon. For another Python, delete .venv and run: make PYTHON=python3.13. \
	On any other system, use Docker.

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { echo "$(NEEDS)" >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/serve .venv/dev: .venv/%: requirements/%.txt pyproject.toml | $(BIN)/pip
	@echo "Installing $< into .venv"
	@$(BIN)/pip install --quiet -r $< -e . \
		|| { echo "pip failed. If it reached its index, a package has no wheel for this system." >&2; \
		echo "$(NEEDS)" >&2; exit 1; }
	touch $@
