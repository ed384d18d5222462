PYTHON ?= python3
UPSTREAM ?= echo
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable
AGENTS := @openai/codex@0.177.4 opencode-ai@1.19.5 @qwen-code/qwen-code@0.24.4 @google/gemini-cli@0.72.0 node@22

.PHONY: run test lint names docs bench load agents

run: .venv/.ocr ## Serve: make run UPSTREAM=openai
	$(BIN)/maskwire serve --upstream '$(UPSTREAM)'

test: .venv/.dev .venv/.ocr
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest -q --numprocesses=4 --dist=worksteal

lint: .venv/.dev .venv/.ner .venv/.ocr
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports

names: .venv/.ner ## Add the model for names and addresses
	$(BIN)/maskwire models pull

docs: .venv/.base ## Write the generated pages again
	$(BIN)/python docs/generate.py

bench: .venv/.dev .venv/.ocr ## PROXIES="--proxy NAME=URL" times others beside it
	$(BIN)/python -m benchmark.speed $(or $(PROXIES),--all --chart .venv/speed.svg)

load: .venv/.base
	$(BIN)/python -m benchmark.load

# Agents call their makers by default, so they get a network that has only loopback. Needs Linux and npm.
agents: .venv/.dev .venv/.ocr
	npm install --silent --no-audit --no-fund --prefix .agents $(AGENTS)
	npm install --silent --no-audit --no-fund --prefix .agents/opencode2 @opencode/cli@2.2.5
	$(PYTHON) -m venv .agents/aider && .agents/aider/bin/pip install --quiet aider-chat==0.86.2
	unshare --map-root-user --net sh -c 'ip link set lo up && $(BIN)/python -m benchmark.agents .agents'

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("maskwire needs Python 3.11 or later: make PYTHON=..." if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	$(BIN)/python -m compileall -q src
	@touch $@

.venv/.%: .venv/.base
	$(INSTALL) '.[$*]'
	@touch $@
