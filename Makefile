export PATH := $(CURDIR)/.venv/bin:$(PATH)
# Trust this machine's certificate store, as pip and apt do.
export UV_NATIVE_TLS := 1

# Locks take nothing published after this day.
LOCK_DATE := 2027-01-01
LOCK := uv pip compile --quiet --generate-hashes --no-header --no-annotate --exclude-newer $(LOCK_DATE)

.PHONY: demo demo-ha lab down tools check test test-all bench image package lock lock-airflow docs

demo: lab
	ansible-playbook site.yml
	python -m lab login

demo-ha: export ANSIBLE_INVENTORY := inventories/lab-ha
demo-ha: demo

lab: tools
	python -m lab up

down: .venv/.packages
	python -m lab down

tools: .venv/.packages
	python -m lab tools

.venv/.packages: images/uv.txt lab/requirements.txt
	python3 -m lab.venv
	pip install --quiet --require-hashes --requirement images/uv.txt
	uv pip install --quiet --python .venv --require-hashes --requirement lab/requirements.txt
	touch $@

# The two images for the chart. BASE is a Debian 13 image, for a machine without mmdebstrap.
image: tools
	$(if $(and $(REPOSITORY),$(DAGS)),,$(error Say: make image REPOSITORY=registry.example.com/team/airflow DAGS=FOLDER))
	ansible-playbook --inventory localhost, --connection local playbooks/bake.yml \
		-e 'airflow_image_repository="$(REPOSITORY)" airflow_dags_dir="$(DAGS)"' \
		$(if $(BASE),-e airflow_base_image=$(BASE)) $(if $(SETTINGS),-e '@$(SETTINGS)')

package: .venv/.packages
	ansible-galaxy collection build --force

check: tools
	ruff check
	ruff format --check
	mypy
	ansible-lint
	helm lint --strict charts/airflow-hybrid --values tests/unit/chart-values.yaml
	mkdocs build --strict
	pytest --numprocesses=auto --dist=loadfile tests/unit

test: check
	molecule test

test-all: test
	molecule test --scenario-name releases
	molecule test --scenario-name long
	molecule test --scenario-name data
	molecule test --scenario-name topologies
	molecule test --scenario-name failover
	molecule test --scenario-name kernel
	molecule test --scenario-name daily
	molecule test --scenario-name workloads

bench: lab
	PYTHONPATH=.collections python -m benchmarks $(PARTS)

docs: .venv/.packages
	PYTHONPATH=.collections python -m tests.reference

lock-airflow: .venv/.packages
	$(if $(VERSION),,$(error Name the Airflow version: make lock-airflow VERSION=3.4.1))
	echo apache-airflow==$(VERSION) | $(LOCK) --universal --python-version 3.13 - images/requirements.in \
		--output-file images/locks/$(VERSION).txt

lock: .venv/.packages
	$(foreach lock,$(wildcard images/locks/*),$(MAKE) lock-airflow VERSION=$(basename $(notdir $(lock))) &&) true
	$(LOCK) --universal --python-version 3.11 images/uv.in --output-file images/uv.txt
	$(LOCK) --universal --python-version 3.13 images/team-tests/requirements.in --output-file images/team-tests/requirements.txt
	grep --only-matching '^apache-airflow[^ ]*' $(lastword $(sort $(wildcard images/locks/*))) \
		| $(LOCK) --universal --python-version 3.11 - images/requirements.in lab/requirements.in --output-file lab/requirements.txt
