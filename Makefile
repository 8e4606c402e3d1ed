# Each target installs what it needs, with scripts/need.
SHELL := bash
export PATH := $(CURDIR)/.tools/bin:$(CURDIR)/.tools/venv/bin:$(PATH)
export PYTHONPATH := $(CURDIR):$(CURDIR)/clients/python
export HASHLANE_REQUIRE_SIMULATORS := 1
TARGET := $(or $(CARGO_TARGET_DIR),target)
BUILD := $(TARGET)/release
RELEASED := tests/fixtures/released
VECTORS = "$$(python3 -c 'import cryptography_vectors as v; print(*v.__path__)')/hashes"
# Two test files at a time, and each file's tests in order.
PYTEST := pytest --numprocesses 2 --dist loadfile --durations 15
RUST_TESTS = HASHLANE_VECTORS=$(VECTORS) cargo test --release --locked --config scripts/rust-tests.toml
# For `make check`: files from each part of the product that take seconds and need few outside tools.
QUICK_TESTS := \
	tests/backends/test_plugin_families.py \
	tests/backends/test_plugin_versions.py \
	tests/clients/python/test_python.py \
	tests/clients/python/test_python_algorithms.py \
	tests/clients/python/test_python_changing_files.py \
	tests/clients/python/test_python_columns.py \
	tests/clients/python/test_python_docs.py \
	tests/clients/python/test_python_objects.py \
	tests/dedup/test_dedup_files.py \
	tests/dedup/test_dedup_in_place.py \
	tests/load/test_bench_mixes.py \
	tests/operations/test_commands.py \
	tests/operations/test_draining.py \
	tests/project/test_architecture.py \
	tests/project/test_docs.py \
	tests/project/test_released.py \
	tests/service/test_checkpoints.py \
	tests/service/test_chunk.py \
	tests/service/test_errors.py \
	tests/service/test_expected_digests.py \
	tests/signing/test_prehash.py \
	tests/signing/test_prehash_inputs.py \
	tests/signing/test_prehash_refusals.py \
	tests/sources/test_bucket.py \
	tests/sources/test_folder_listing.py \
	tests/sources/test_folder_sum.py \
	tests/sum/test_sum_check.py \
	tests/tenants/test_credentials.py \
	tests/tenants/test_request_log.py

.PHONY: demo build example-plugin check test lint test-full test-emulated bench hls synth waveform
.PHONY: candidates baldwin gligoroski
.PHONY: test-install test-verilator-new test-coreutils python-messages openapi
.NOTPARALLEL:

demo:
	@scripts/need rust verilator python3
	cargo build --profile demo --locked --package hashlane
	@HASHLANE_PROFILE=demo python3 -m tools.demo

build:
	@scripts/need rust verilator
	cargo build --release --locked
	@ln -sf $(abspath $(BUILD))/libhashlane_python.so clients/python/hashlane/_native.abi3.so

# With the SHA-3 candidates. Cargo has one place for a program, so the usual ones are put back.
candidates:
	@scripts/need rust verilator libcrypto pkg-config
	cargo build --release --locked --features candidates
	mkdir -p $(TARGET)/candidates
	cp --remove-destination $(BUILD)/hashlane{,-bench,-reference} $(TARGET)/candidates
	cargo build --release --locked

example-plugin:
	@scripts/need compiler libcrypto
	@mkdir -p $(BUILD)
	$(CC) -O2 -Wall -Wextra -Werror -shared -fPIC -Ibackends/plugin/include \
		backends/plugin/example/openssl.c -o $(BUILD)/libhashlane_openssl.so -lcrypto

# The simulated backends are slow, so their cases are left to `make test`.
check: build example-plugin
	@scripts/need python buf
	$(RUST_TESTS)
	$(PYTEST) -m 'not full' -k 'not fpga and not hls' $(QUICK_TESTS)

test: lint build example-plugin
	@scripts/need curl openssl casync grpcurl promtool polyphony synthesis
	@scripts/need haproxy nginx kustomize openssl4 softhsm ssh-keygen shasum rhash b3sum
	@scripts/need hashdeep jdupes gpg gpgsm minisign opensc jq strace zstd acl dpkg-dev icarus yosys
	$(RUST_TESTS)
	cargo test --release --locked -p hashlane-candidates --features candidates
	$(PYTEST) -m 'not full'

lint:
	@scripts/need python rust rust-linters rust-cross buf verilator libcrypto pkg-config
	cargo fmt --check
	cargo clippy --release --locked --all-targets --all-features -- -D warnings
	cargo clippy --release --locked -p hashlane-client --no-default-features -- -D warnings
	@# No other build shows that the kernels compile for Arm. Without its C, BLAKE3 needs no cross compiler.
	PATH="$(CURDIR)/.tools/conda/rust-cross/bin:$$PATH" CARGO_TARGET_DIR=$(TARGET)/arm-lint CARGO_FEATURE_PURE=1 \
		cargo clippy --locked -p hashlane-cpu --all-targets --target aarch64-unknown-linux-gnu -- -D warnings
	ruff format --check
	ruff check
	mypy
	lint-imports --no-cache
	python3 -m tools.hardware.lint
	buf lint proto
	buf breaking proto --against $(RELEASED)/schema.binpb
	buf format --diff --exit-code proto

test-full: test candidates test-emulated test-verilator-new test-coreutils
	@scripts/need seaweedfs rclone chromium go-grpc vault cosign sphlib bindfs ray
	$(PYTEST) -m full --no-loadscope-reorder

# The simulated backends and their test benches again, as conda-forge's Verilator builds them.
test-verilator-new: NEW := PATH="$(CURDIR)/.tools/verilator-new:$$PATH" \
	CARGO_TARGET_DIR="$(abspath $(TARGET))/verilator-new"
test-verilator-new: build
	@scripts/need python polyphony verilator-new
	@# From a copy of the usual build, only the models and the command are built again.
	mkdir -p $(TARGET)/verilator-new
	cp --archive --update $(BUILD) $(TARGET)/verilator-new
	$(NEW) python3 -m tools.hardware.lint
	$(NEW) $(MAKE) build example-plugin
	$(NEW) $(PYTEST) -m 'not full' -k 'test_simulated or test_rtl or fpga or hls' \
		--ignore tests/hardware/test_proofs.py

# Each of these versions writes the names in the results of `sha512sum -c` in its own way.
test-coreutils: build
	@scripts/need python shasum coreutils-9.4 coreutils-9.11
	PATH="$(CURDIR)/.tools/conda/coreutils-9.4/bin:$$PATH" pytest tests/sum/test_sum_peers.py
	PATH="$(CURDIR)/.tools/conda/coreutils-9.11/bin:$$PATH" pytest tests/sum/test_sum_peers.py

test-emulated:
	@scripts/need python emulators
	HASHLANE_VECTORS=$(VECTORS) backends/cpu/emulated/aarch64.sh
	backends/cpu/emulated/avx512.sh

# Installs the last commit in four ways. test-full runs it among the tests marked full.
test-install:
	@scripts/need python rust verilator
	pytest tests/project/test_install.py

python-messages:
	@scripts/need python
	python3 -m tools.python_messages

openapi:
	@scripts/need python
	python3 -m tools.openapi > proto/openapi.json

# make bench SECTIONS="kernels files" ROUNDS=9; RECORD=1 puts the figures in the docs.
bench: build
	@scripts/need python openssl casync rhash b3sum hashdeep nginx e2fsprogs seaweedfs rclone
	@scripts/need python-peers jdupes zchunk zsync zstd k6
ifeq ($(shell uname -m),x86_64)
	@scripts/need ipsec-mb
	$(CC) -O2 -Wall -o $(BUILD)/ipsec_mb bench/peers/ipsec_mb.c -lIPSec_MB
endif
	@python3 -m bench.run $(SECTIONS) $(if $(RECORD),--record)

hls:
	@scripts/need polyphony
	python3 backends/hls/generate.py

# make synth VARIANTS=interleaved JOBS=1
synth: build
	@scripts/need python verilator synthesis
	@python3 -m tools.hardware.synthesize $(VARIANTS) $(if $(JOBS),--jobs $(JOBS))

# make baldwin VARIANTS=jh-256-round2 JOBS=1 MINUTES=30
baldwin: build
	@scripts/need python verilator synthesis
	@python3 -m tools.hardware.candidates $(VARIANTS) $(if $(JOBS),--jobs $(JOBS)) \
		$(if $(MINUTES),--minutes $(MINUTES))

gligoroski: candidates
	@scripts/need python openssl rhash sphlib
	@python3 -m bench.gligoroski

waveform: export MESSAGE ?= abc
waveform:
	@scripts/need verilator
	@python3 -m tools.hardware.waveform "$$MESSAGE" $(TARGET)/waveform.vcd
