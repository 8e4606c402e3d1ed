#!/usr/bin/env bash
# Runs the conformance test for aarch64 under QEMU, with and without the SHA-512 instructions.
set -euo pipefail
root=$(cd "$(dirname "$0")/../../.." && pwd)
cd "$root"
scripts/need emulators

export PATH=$root/.tools/conda/rust-cross/bin:$PATH
export CARGO_TARGET_DIR=$root/target/emulated
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
build=(--quiet --release --package hashlane-cpu --target aarch64-unknown-linux-gnu)

fail() { echo "aarch64: $*" >&2 && exit 1; }

# conformance CPU LINE...: a skipped kernel passes too, so the report must also have each line.
conformance() {
    local cpu=$1 report line
    shift
    echo "aarch64: $cpu"
    local runner="timeout 120 qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu $cpu"
    report=$(CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=$runner \
        cargo test "${build[@]}" --test conformance -- --format pretty --color never | tr -s ' ') ||
        { echo "$report" && fail "the test failed or timed out on $cpu"; }
    echo "$report"
    for line; do
        grep -qxF "test $line" <<<"$report" || fail "on $cpu, expected: $line"
    done
}

conformance max \
    "armv8-sha512::"{wide,mixed,single}" ... ok" \
    "auto::picks_armv8-sha512 ... ok"

refusal="this CPU cannot run the armv8-sha512 kernel; it can run portable"
conformance cortex-a72 \
    "armv8-sha512::wide ($refusal) ... ignored" \
    "portable::"{wide,mixed,single}" ... ok" \
    "auto::picks_portable ... ok"

echo "aarch64: passed"
