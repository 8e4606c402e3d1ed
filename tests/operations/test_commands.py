"""serve, backends and selftest, and the rules that all commands share."""

import json
import os
import platform
import pty
import re
import select
import signal
import socket
import subprocess
import termios

import pytest

from tests.support.tools import hashlane
from tests.support.wire import MIB, digest
from tools.served import ENVIRONMENT, HASHLANE

KERNELS = ["avx512", "avx2", "armv8-sha512", "portable"]
FOREIGN_KERNEL = "avx2" if platform.machine() == "aarch64" else "armv8-sha512"


def test_backends_agrees_with_describe(server):
    listed = json.loads(hashlane("backends", "--json", "--server", server.address).stdout)
    described = server.stub.describe().backends
    for ours, theirs in zip(listed["backends"], described, strict=True):
        for name in ("name", "available", "simulated", "kernel", "lanes", "algorithms"):
            assert ours[name] == getattr(theirs, name)
    assert hashlane("backends").stdout.splitlines()[1].split()[:2] == [b"cpu", b"ready"]


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_forced_kernel_serves_and_passes_selftest(start_server, kernel):
    done = hashlane("selftest", "--backend", "cpu", "--kernel", kernel, code=None)
    if b"cannot run" in done.stderr:
        pytest.skip(f"this CPU lacks {kernel}")
    assert done.returncode == 0 and done.stdout.count(b": ok\n") == 5
    stub = start_server(env={"HASHLANE_KERNEL": kernel}).stub
    assert stub.describe().backends[0].kernel == kernel
    items = [bytes([size]) * size * 50 for size in range(40)]
    assert stub.batch(items).digests == list(map(digest, items))


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["serve", "--kernel", FOREIGN_KERNEL], 1, b"cannot run"),
        (["serve", "--kernel", "mmx"], 2, b"avx2"),
        (["serve", "--workers", "0"], 2, b"--workers"),
        (["serve", "--listen", "50051"], 2, b"HOST:PORT"),
        (["serve", "--idle-timeout", "soon"], 2, b"30s"),
        (["selftest", "--backend", "gpu"], 2, b"cpu"),
        (["backends", "--server", "no port"], 2, b"HOST:PORT"),
    ],
)
def test_a_bad_setting_is_named(arguments, code, cause):
    assert cause in hashlane(*arguments, code=code).stderr


def test_selftest_takes_an_empty_backend_as_the_default():
    assert b"cpu (" in hashlane("selftest", "--backend", "").stdout


def test_selftest_takes_no_server(server):
    assert b"--server" in hashlane("selftest", "--server", server.address, code=2).stderr


def test_a_port_in_use_is_named(server):
    error = hashlane("serve", "--listen", server.address, code=1).stderr.decode()
    assert server.address in error and "in use" in error


def test_every_serve_flag_has_a_variable_and_the_defaults_are_loopback():
    text = " ".join(hashlane("serve", "-h").stdout.decode().split())
    flags = {word[2:] for word in text.split() if word.startswith("--")} - {"help"}
    assert all(f"HASHLANE_{flag.upper().replace('-', '_')}=" in text for flag in flags)
    assert "default: 127.0.0.1:50051" in text and "default: 127.0.0.1:9464" in text


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_the_server_cleanly(start_server, stop):
    server = start_server("--metrics-listen", "off")
    server.stub.hash()
    server.process.send_signal(stop)
    assert server.process.wait() == 0


@pytest.mark.parametrize("command", ["sum", "prehash --scheme=ecdsa", "dedup scan -", "backends"])
def test_engine_flags_that_do_not_reach_a_server_are_named(server, command):
    words = [*command.split(), "--server", server.address]
    assert b"--cross-check does not reach" in hashlane(*words, "--cross-check").stderr
    assert hashlane(*words, env={"HASHLANE_CROSS_CHECK": "1"}).stderr == b""


def test_a_misspelt_switch_is_refused():
    for word in ("", "0", "Off", " TRUE\r"):
        assert hashlane("sum", env={"HASHLANE_CROSS_CHECK": word}).stdout.endswith(b"  -\n")
    refusal = hashlane("sum", env={"HASHLANE_CROSS_CHECK": "flase"}, code=2).stderr
    assert b"expected true or false" in refusal


def test_an_empty_variable_is_unset_unless_that_would_open_a_server():
    empty = {f"HASHLANE_{name}": "" for name in ("TLS_CA", "WORKERS", "RETRIES", "KERNEL")}
    assert hashlane("sum", env=empty).stdout.startswith(digest(b"").hex().encode())
    serve = ["serve", "--listen=127.0.0.1:0", "--metrics-listen=off"]
    refusal = hashlane(*serve, env={"HASHLANE_TOKEN_FILE": ""}, code=2, timeout=60).stderr
    assert b"--token-file" in refusal


def help_texts(*command):
    text = hashlane(*command, "-h").stdout.decode()
    yield text
    listed = text.partition("Commands:\n")[2].partition("\n\n")[0]
    for name in set(re.findall(r"^  (\w+)", listed, re.MULTILINE)) - {"help"}:
        yield from help_texts(*command, name)


def test_a_flag_has_one_name_for_its_value_in_every_command():
    names = {}
    for text in help_texts():
        for flag, name in re.findall(r"^ +(?:-\w, )?(--[\w-]+) <(\S+)>", text, re.MULTILINE):
            names.setdefault(flag, set()).add(name)
    assert {flag: each for flag, each in names.items() if len(each) > 1} == {
        "--algorithm": {"NAME", "NAMES"},
        "--source": {"NAME", "NAME=FOLDER", "NAME=PLACE"},
    }
    for name, flags in {
        "NAME": "--backend --kernel --scheme --chunker --curve --namespace",
        "NAMES": "--backends --algorithms --calls --variant --route --allow-host",
        "FOLDER": "--cache --model-cache --audit",
        "FORMAT": "--format --encoding --log-format --ecdsa",
        "SIZE": " ".join(flag for flag in names if flag.endswith("-bytes")),
        "TIME": " ".join(flag for flag in names if flag.endswith(("timeout", "-interval"))),
    }.items():
        assert [flag for flag in flags.split() if names[flag] != {name}] == []


@pytest.mark.parametrize(
    ("command", "same"),
    [
        ("prehash --scheme=ecdsa --json", "prehash --scheme=ecdsa --format=json"),
        ("prehash --scheme=ECDSA --format=BASE64", "prehash --scheme=ecdsa --format=base64"),
        ("sum --encoding=BASE64", "sum --encoding=base64"),
        ("completions BASH", "completions bash"),
    ],
)
def test_two_spellings_print_the_same(command, same):
    assert hashlane(*command.split()).stdout == hashlane(*same.split()).stdout


@pytest.mark.parametrize(
    "command",
    [
        "bench --backend=",
        "bench --calls=post",
        "bench --sizes=5GiB",
        "dedup prune --grace-period=soon",
        "prehash --digest=xyz",
        "serve --listen=50051",
        "serve --max-backlog-bytes=0",
        "serve --max-message-bytes=1",
        "serve --source=Archive=.",
        "sum --part-bytes=1",
    ],
)
def test_a_bad_value_is_answered_with_what_is_expected(command):
    assert b">': expected " in hashlane(*command.split(), code=2).stderr


@pytest.mark.parametrize(
    ("command", "code", "message"),
    [
        ("sum absent", 1, "absent: No such file or directory"),
        ("prehash --scheme=ecdsa absent", 1, "absent: No such file or directory"),
        ("dedup scan absent", 1, "absent: No such file or directory"),
        ("dedup info absent", 1, "absent: No such file or directory"),
        ("bench --compare=absent", 1, "absent: No such file or directory"),
        ("prehash --scheme=ecdsa file --save-input=file", 2, "file: it is an input, .*"),
        ("dedup add file --index=file --store=store", 2, "file: it is an input, .*"),
        ("dedup restore file file --store=store", 2, "file: it is an input, .*"),
        ("prehash --scheme=sshsig --public-key=/dev/zero", 2, "/dev/zero: it has over .*"),
        ("bench --compare=/dev/zero", 1, "/dev/zero: it has over .*"),
        ("sum --backend=gpu", 2, 'unknown backend "gpu"; choose .*'),
        ("bench --algorithm=sha256 --backend=gpu", 2, 'unknown backend "gpu"; choose .*'),
        ("prehash --scheme=gpu", 2, 'unknown scheme "gpu"; choose .*'),
        ("model build gpu --model-cache=cache", 2, 'unknown circuit "gpu"; choose .*'),
        ("sum --server={closed}", 1, "cannot reach a server at {closed}: Connection refused"),
        (
            "health --metrics-listen={closed}",
            1,
            "cannot reach a server at {closed}: Connection refused",
        ),
        ("sum --server={server} --workers=1", 0, "warning: --workers .*"),
        ("prehash --scheme=aws-kms", 0, "warning: .*, or choose with -a"),
    ],
)
def test_like_troubles_have_like_messages(server, tmp_path, command, code, message):
    (tmp_path / "file").write_text("text")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        addresses = {"closed": f"127.0.0.1:{closed.getsockname()[1]}", "server": server.address}
        done = hashlane(*command.format(**addresses).split(), cwd=tmp_path, code=code)
    assert re.fullmatch(f"hashlane: {message.format(**addresses)}\n", done.stderr.decode())


@pytest.mark.parametrize("command", ["sum", "prehash --scheme=ecdsa -a sha256"])
@pytest.mark.parametrize("has_server", [False, True])
def test_a_file_too_large_for_its_backend_is_named_and_the_rest_go_on(
    delayed, start_server, tmp_path, command, has_server
):
    env = delayed(whole=True)
    (tmp_path / "large").write_bytes(bytes(4 * MIB + 1))
    (tmp_path / "largest allowed").write_bytes(bytes(4 * MIB))
    words = [*command.split(), "--backend=delayed", "large", "largest allowed"]
    words += ["--server", start_server(env=env).address] if has_server else []
    done = hashlane(*words, cwd=tmp_path, env=env, code=1)
    assert done.stderr.startswith(b"hashlane: large: backend delayed takes only whole messages")
    assert done.stdout.endswith(b"  largest allowed\n") and done.stdout.count(b"\n") == 1


@pytest.mark.parametrize("files", [[], ["-", os.devnull]])
def test_slow_prehashing_shows_progress_as_sum_does(files):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    command, env = [HASHLANE, "prehash", "--scheme=ecdsa", *files], ENVIRONMENT | {"TERM": "xterm"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": terminal}
    with subprocess.Popen(command, env=env, bufsize=0, **pipes) as process:
        shown, sent = b"", 0
        while b"hashing" not in shown:
            assert sent < 600, "no bar appeared"
            sent += process.stdin.write(b"x")
            if select.select([screen], [], [], 0.05)[0]:
                shown += os.read(screen, 4096)
        printed, _ = process.communicate()
    os.close(screen)
    os.close(terminal)
    assert printed.startswith(digest(b"x" * sent, "sha512").hex().encode())


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("bench --backends basic", "did you mean fpga/basic?"),
        ("sum --backend portable", "did you mean cpu/portable?"),
        ("sum --expect md5:kAFQmDzST7DWlj99KOF/cg==", "a hyphen before base64"),
    ],
)
def test_a_near_miss_gets_a_hint(words, hint):
    assert hint in hashlane(*words.split(), code=2).stderr.decode()
