PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench pins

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
	for name in people face_peers medoids pages regions video interfaces service load cluster \
		accuracy land_accuracy office_paper hair_editing skin_tones; do \
		$(BIN)/python benchmarks/$$name.py $(DATA) || exit; done

# Writes the pinned lists again from pyproject.toml. Needs uv.
PIN := uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate
pins:
	$(PIN) --extra train --extra dask --extra dev -o requirements/dev.txt
	$(PIN) --extra train --constraint requirements/dev.txt -o requirements/train.txt
	$(PIN) --constraint requirements/dev.txt -o requirements/serve.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/serve .venv/dev: .venv/%: requirements/%.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -r $< -e .
	touch $@
