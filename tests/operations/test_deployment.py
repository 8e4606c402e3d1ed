"""The files in deploy/, checked by the programs that read them. test_stack.py runs them."""

import base64
import os
import re
import shutil
import sys
import tomllib
from pathlib import Path
from typing import Any

import pytest
import yaml

from hashlane import Client
from tests.support.examples import examples, run_examples
from tests.support.monitoring import dashboard_queries, rules
from tests.support.stack import compose_command
from tests.support.tenants import as_tenant, write_tenants
from tests.support.tools import hashlane, program, run
from tests.support.wire import digest
from tools.served import BUILD, ROOT, Served

DEPLOY = ROOT / "deploy"
RULE_TESTS = ROOT / "tests/fixtures/prometheus-rules.yml"
JOB = DEPLOY / "kubernetes-sources/job.yaml"
COMPOSE, WITH_SOURCE = ROOT / "docker-compose.yml", ROOT / "docker-compose.sources.yml"
TOKEN = "only-for-this-test"
# What the operator writes beside the Kubernetes manifests.
OWN_FILES = ["tokens", "tls.key", "tls.crt", "ca.crt"]
Manifest = dict[str, Any]


@pytest.fixture
def volume(tmp_path):
    (folder := tmp_path / "volume").mkdir()
    for number in range(40):
        (folder / f"{number:02}").write_bytes(bytes(number))
    return folder


@pytest.fixture
def tokens(tmp_path):
    (tmp_path / "tokens").write_text(f"# A comment\n\n{TOKEN}\nanother-token\n")
    return tmp_path / "tokens"


@pytest.fixture
def scrape_after_a_job(volume):
    with Served("--source", f"data={volume}") as server:
        hashlane("sum", "--server", server.address, "--source", "data", "00", "01", "gone", code=1)
        return server.scrape()


def moved(text, places):
    """With each of a container's paths or addresses replaced by the test's own."""
    return re.sub("|".join(map(re.escape, places)), lambda found: str(places[found[0]]), text)


def test_the_images_build_gets_every_crate():
    members = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["members"]
    let_in = re.findall(r"^!(\w+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    assert {member.split("/")[0] for member in members} <= set(let_in)


def test_prometheus_accepts_its_configuration():
    run(program("promtool"), "check", "config", DEPLOY / "prometheus/prometheus.yml")


def test_each_alert_fires_when_it_should():
    run(program("promtool"), "test", "rules", RULE_TESTS)
    tests = yaml.safe_load(RULE_TESTS.read_text())["tests"]
    cases = [case for test in tests for case in test.get("alert_rule_test", [])]
    seen = {(case["alertname"], "exp_alerts" in case) for case in cases}
    assert seen == {(rule["alert"], fires) for rule in rules("alerts") for fires in (True, False)}


def test_queries_name_only_series_that_exist(start_server, scrape_after_a_job, tmp_path):
    limits = {"tokens": [TOKEN], "max_streams": 9, "max_bytes_per_second": 9999}
    server = start_server("--tenant-file", write_tenants(tmp_path, team=limits))
    as_tenant(server, TOKEN).hash(b"abc")
    known = set(re.findall(r"^\w+", server.scrape() + scrape_after_a_job, re.MULTILINE))
    known |= {rule["record"] for rule in rules("recording")}
    queries = dashboard_queries() + [rule["expr"] for rule in rules("recording") + rules("alerts")]
    assert set(re.findall(r"[\w:]*hashlane_[\w:]+", " ".join(queries))) <= known


def test_the_sources_panel_finds_figures(scrape_after_a_job, tmp_path):
    found = re.findall(r"^(hashlane_source_\S+) (\S+)$", scrape_after_a_job, re.MULTILINE)
    # As if the job ran once a second.
    series = [{"series": name, "values": f"0+{value}x120"} for name, value in found]
    expected = [
        {'{source="data"}': 1},
        {'{source="data", outcome="ok"}': 2, '{source="data", outcome="failed"}': 1},
    ]
    queries = [query for query in dashboard_queries() if "hashlane_source_" in query]
    cases = [
        {
            "expr": f"round({query})",
            "eval_time": "2m",
            "exp_samples": [{"labels": labels, "value": rate} for labels, rate in rates.items()],
        }
        for query, rates in zip(queries, expected, strict=True)
    ]
    test = {"interval": "1s", "input_series": series, "promql_expr_test": cases}
    (tmp_path / "panel.yml").write_text(yaml.safe_dump({"tests": [test]}))
    run(program("promtool"), "test", "rules", tmp_path / "panel.yml")


def test_haproxy_accepts_its_configuration():
    run(program("haproxy"), "-c", "-dW", "-f", DEPLOY / "haproxy/haproxy.cfg")


def test_compose_publishes_on_loopback_only():
    services = yaml.safe_load(COMPOSE.read_text())["services"]
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert ports and all(port.startswith("127.0.0.1:") for port in ports)


def test_the_compose_bench_may_send_its_token() -> None:
    entrypoint = yaml.safe_load(COMPOSE.read_text())["services"]["bench"]["entrypoint"]
    assert entrypoint[entrypoint.index("--server") + 1].startswith("http://")


def test_nothing_has_a_source_by_default():
    for file in (COMPOSE, ROOT / "Dockerfile", *DEPLOY.glob("kubernetes/*.yaml")):
        assert not re.search("HASHLANE_SOURCE|--source", file.read_text()), file


def test_the_compose_source_needs_a_token(volume, tokens):
    base, override = (
        yaml.safe_load(file.read_text())["services"]["hashlane"] for file in (COMPOSE, WITH_SOURCE)
    )
    folder, token_file = (mount["target"] for mount in override["volumes"])
    variables = base["environment"] | override["environment"]
    places = {folder: volume, token_file: tokens}
    with Served(env={name: moved(value, places) for name, value in variables.items()}) as server:
        command = ["sum", "--server", server.address, "--source", "data", "03"]
        assert b"token" in hashlane(*command, code=1).stderr
        printed = hashlane(*command, env={"HASHLANE_TOKEN": TOKEN}).stdout.decode()
    assert printed == f"{digest(bytes(3)).hex()}  03\n"


@pytest.mark.full
def test_compose_mounts_the_source_read_only_or_refuses(volume, tokens):
    command = [*compose_command(), "-f", COMPOSE, "-f", WITH_SOURCE, "config"]
    variables = {"SOURCE_FOLDER": str(volume), "TOKEN_FILE": str(tokens)}
    merged = yaml.safe_load(run(*command, env=variables).stdout)["services"]["hashlane"]
    assert merged["environment"]["HASHLANE_ALLOW_UNAUTHENTICATED"] == "false"
    mounts = {mount["source"]: mount["read_only"] for mount in merged["volumes"]}
    assert mounts == dict.fromkeys(variables.values(), True)
    for name in variables:
        done = run(*command, env=variables | {name: ""}, code=None)
        assert done.returncode and b"name " in done.stderr


def run_on_a_stand_in_cluster(heading, folder):
    program("kustomize")
    path = [ROOT / "tests/support/stand-ins", Path(sys.executable).parent]
    run_examples(examples("docs/deployment.md")[heading], folder, path=path)
    return folder / "cluster.yaml"


@pytest.fixture
def manifests(tmp_path):
    """A copy, with the files that the manual's commands make."""
    shutil.copytree(DEPLOY, tmp_path / "deploy", ignore=shutil.ignore_patterns(*OWN_FILES))
    run_on_a_stand_in_cluster("Kubernetes", tmp_path)
    return tmp_path / "deploy/kubernetes"


def mounted(pod: Manifest, objects: list[Manifest], root: Path) -> dict[str, Path]:
    """Writes the pod's secrets and config maps below `root`, and gives each mount's place."""
    by_name = {(found["kind"], found["metadata"]["name"]): found for found in objects}
    volumes = {volume["name"]: volume for volume in pod["volumes"]}
    places = {}
    for mount in pod["containers"][0]["volumeMounts"]:
        volume = volumes[mount["name"]]
        if "secret" in volume:
            encoded = by_name["Secret", volume["secret"]["secretName"]]["data"]
            files = {name: base64.b64decode(text).decode() for name, text in encoded.items()}
        elif "configMap" in volume:
            files = by_name["ConfigMap", volume["configMap"]["name"]]["data"]
        else:
            continue
        folder = root / mount["name"]
        folder.mkdir(parents=True)
        for name, text in files.items():
            (folder / name).write_text(text)
            places[f"{mount['mountPath']}/{name}"] = folder / name
    return places


def serve_as_pod(objects: list[Manifest], root: Path, source: Path | None = None) -> Served:
    pod = of_kind("Deployment", objects)["spec"]["template"]["spec"]
    places = mounted(pod, objects, root) | {"/sources/data": source}
    variables = pod["containers"][0]["env"]
    return Served(
        env={variable["name"]: moved(variable["value"], places) for variable in variables}
    )


def of_kind(kind: str, objects: list[Manifest]) -> Manifest:
    return next(found for found in objects if found["kind"] == kind)


def test_the_pods_speak_only_tls_under_the_services_names(manifests: Path, tmp_path: Path) -> None:
    objects = list(yaml.safe_load_all(run(program("kustomize"), "build", manifests).stdout))
    token = (manifests / "tokens").read_text().strip()
    curl = [program("curl"), "-fsS", "--noproxy", "*", "-H", f"Authorization: Bearer {token}"]
    names = [found["metadata"]["name"] for found in objects if found["kind"] == "Service"]
    with serve_as_pod(objects, tmp_path / "pod") as server:
        trusting = ["--cacert", manifests / "ca.crt", "--connect-to", f"::{server.address}"]
        for name in names:
            run(*curl, *trusting, f"https://{name}:50051/v1/describe")
        assert run(*curl, f"http://{server.address}/v1/describe", code=None).returncode
        with Client(
            server.address.replace("127.0.0.1", "localhost"),
            token=token,
            tls_ca=manifests / "ca.crt",
        ) as client:
            assert client.hash(b"abc").digest == digest(b"abc")


def test_manifests_validate(manifests, tmp_path):
    built = tmp_path / "cluster.yaml"
    run(program("kubernetes-validate"), "--strict", built)
    objects = {found["kind"]: found for found in yaml.safe_load_all(built.read_text())}
    pod = objects["Deployment"]["spec"]["template"]
    labels = pod["metadata"]["labels"]
    assert objects["Service"]["spec"]["selector"] == labels
    assert objects["PodDisruptionBudget"]["spec"]["selector"]["matchLabels"] == labels


@pytest.mark.parametrize("name", OWN_FILES)
def test_manifests_have_no_default_token_or_certificate(manifests: Path, name: str) -> None:
    (manifests / name).unlink()
    assert name.encode() in run(program("kustomize"), "build", manifests, code=1).stderr
    assert f"/{name}" in (manifests / ".gitignore").read_text().split()


def test_manifests_set_only_variables_that_the_server_reads():
    deployment = yaml.safe_load((DEPLOY / "kubernetes/deployment.yaml").read_text())
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    known = re.findall(r"HASHLANE_\w+", hashlane("serve", "--help").stdout.decode())
    assert {variable["name"] for variable in container["env"]} <= set(known)


@pytest.fixture
def with_source(manifests, tokens, tmp_path):
    """The objects of the overlay and the Job, validated."""
    shutil.copy(tokens, manifests)
    built = run_on_a_stand_in_cluster("Sources", tmp_path)
    run(program("kubernetes-validate"), "--strict", built)
    return list(yaml.safe_load_all(built.read_text()))


def test_the_job_fits_the_deployment(with_source):
    job = yaml.safe_load(JOB.read_text())["spec"]["template"]
    servers = of_kind("Deployment", with_source)["spec"]["template"]["spec"]
    selector = of_kind("Service", with_source)["spec"]["selector"]
    assert not selector.items() <= job["metadata"]["labels"].items()
    assert job["spec"]["containers"][0]["image"] == servers["containers"][0]["image"]
    volumes = {volume["name"]: volume for volume in servers["volumes"]}
    assert volumes["tokens"] in job["spec"]["volumes"]
    assert volumes["tls"] not in job["spec"]["volumes"]
    assert volumes["data"]["persistentVolumeClaim"]["readOnly"]
    assert all(mount["readOnly"] for mount in servers["containers"][0]["volumeMounts"])


def test_the_job_audits_the_source_and_reports(with_source, volume, tmp_path):
    """Runs the commands of its pods and of a server's, outside a cluster."""
    job = yaml.safe_load(JOB.read_text())["spec"]
    (container,) = job["template"]["spec"]["containers"]
    places = mounted(job["template"]["spec"], with_source, tmp_path / "job")
    shard_count = container["env"][0]["value"]
    assert job["completions"] == job["parallelism"] == int(shard_count) + 1
    (sums := tmp_path / "sums").mkdir()
    (sums / "SUMS").write_bytes(hashlane("sum", "--source", volume, "-r").stdout)

    def run_pod(uid, index, address, code):
        own = places | {"hashlane:50051": address.replace("127.0.0.1", "localhost")}
        words = [moved(word, own) for word in container["command"] + container["args"]]
        env = {"SHARDS": shard_count, "RUN": uid, "JOB_COMPLETION_INDEX": str(index)}
        return run(*words, cwd=sums, env=env | {"PATH": f"{BUILD}:{os.environ['PATH']}"}, code=code)

    with Served() as without_source:
        run_pod("first", 0, without_source.address, code=3)
    with serve_as_pod(with_source, tmp_path / "server", volume) as server:
        for index in range(job["completions"]):
            run_pod("first", index, server.address, code=0)
        (volume / "07").rename(volume / "seven")
        assert b"finished" in run_pod("first", 0, server.address, code=0).stderr
        for index in range(int(shard_count)):
            run_pod("second", index, server.address, code=0)
        report = run_pod("second", shard_count, server.address, code=1)
    assert report.stdout == b"seven: MOVED from 07\n"
    assert "Passed" in (sums / "first/report.html").read_text()
    assert 1 in job["podFailurePolicy"]["rules"][1]["onExitCodes"]["values"]


def test_data_that_fails_its_expectation_wakes_nobody(tmp_path):
    """The rule tests hold as well when their client's mistake is a mismatch."""
    cases = RULE_TESTS.read_text().replace("../../deploy", str(DEPLOY))
    assert "INVALID_ARGUMENT" in cases
    (tmp_path / "rules.yml").write_text(cases.replace("INVALID_ARGUMENT", "DATA_LOSS"))
    run(program("promtool"), "test", "rules", tmp_path / "rules.yml")
