"""Where a bucket's credentials, region, endpoint and trust come from."""

import json
import sys
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs

import pytest

from tests.support.buckets import hashed, s3_client
from tests.support.dedup import Dedup
from tests.support.mock_bucket import MockBucket, refuse
from tests.support.pki import Authority
from tests.support.proxies import https_front
from tests.support.tools import eventually, hashlane, program
from tests.support.wire import MIB, Code, digest, refused
from tools.seaweed import KEY, SECRET, aws_settings, seaweed

KEYS = "aws_access_key_id = {}\naws_secret_access_key = secret\n"


@pytest.fixture
def bucket():
    with MockBucket() as bucket:
        bucket.objects = {f"/b/{name}": b"abc" for name in "xyz"}
        bucket.start()
        yield bucket


@pytest.fixture
def metadata():
    """It stands in for every metadata service."""
    with MockBucket() as stand_in:
        stand_in.start()
        yield stand_in


@pytest.fixture
def settings(tmp_path, bucket, metadata):
    """Writes `~/.aws`, and returns the variables. Every profile has the mock for its endpoint."""

    def write(config="", credentials="", **variables):
        endpoint = f"endpoint_url = http://127.0.0.1:{bucket.port}"
        (tmp_path / "config").write_text(config.replace("ENDPOINT", endpoint))
        (tmp_path / "credentials").write_text(credentials)
        stand_in = f"http://127.0.0.1:{metadata.port}"
        return {
            "AWS_CONFIG_FILE": str(tmp_path / "config"),
            "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "credentials"),
            "AWS_METADATA_ENDPOINT": stand_in,
            "AWS_EC2_METADATA_SERVICE_ENDPOINT": stand_in,
            "AWS_CONTAINER_CREDENTIALS_FULL_URI": stand_in,
            "NO_PROXY": "127.0.0.1",
        } | variables

    return write


def signer(bucket, env):
    """The key and the region of a request that works."""
    assert hashlane("sum", "s3://b/x", env=env).stdout.startswith(digest(b"abc").hex().encode())
    scope = bucket.requests[-1].headers["Authorization"].split("Credential=")[1].split("/")
    return scope[0], scope[2]


def failure(env, *flags):
    return hashlane("sum", *flags, "s3://b/x", env=env, code=1, timeout=60).stderr.decode()


def test_variables_come_before_the_profile_that_they_select(bucket, settings):
    config = "[default]\nENDPOINT\n[profile work]\nregion = eu-west-3\nENDPOINT\n"
    files = config, f"[default]\n{KEYS.format('home')}[work]\n{KEYS.format('work')}"
    assert signer(bucket, settings(*files)) == ("home", "us-east-1")
    assert signer(bucket, settings(*files, AWS_PROFILE="work")) == ("work", "eu-west-3")
    own = {"AWS_ACCESS_KEY_ID": "own", "AWS_SECRET_ACCESS_KEY": "s", "AWS_REGION": "sa-east-1"}
    assert signer(bucket, settings(*files, AWS_PROFILE="work", **own)) == ("own", "sa-east-1")
    assert "AWS_PROFILE is absent" in failure(settings(*files, AWS_PROFILE="absent"))


def test_a_services_section_comes_before_the_profiles_endpoint(bucket, metadata, settings):
    config = f"[default]\nservices = own\nendpoint_url = http://127.0.0.1:{metadata.port}\n"
    config += f"{KEYS.format('key')}[services own]\ns3 =\n  ENDPOINT\n"
    assert signer(bucket, settings(config))[0] == "key"


@pytest.mark.parametrize(("life", "is_renewed"), [(timedelta(hours=1), False), (timedelta(), True)])
def test_a_credential_process_runs_again_only_near_the_expiry(
    bucket, settings, tmp_path, life, is_renewed
):
    given = {"Version": 1, "AccessKeyId": "made", "SecretAccessKey": "s", "SessionToken": "token"}
    given["Expiration"] = (datetime.now(UTC) + life).strftime("%FT%TZ")
    (tmp_path / "given").write_text(json.dumps(given))
    command = f"sh -c 'echo >> {tmp_path}/runs; cat {tmp_path}/given'"
    env = settings(f"[default]\nENDPOINT\ncredential_process = {command}\n")
    assert hashlane("sum", "-r", "s3://b", env=env).stdout.count(b"\n") == 3
    assert {request.headers["x-amz-security-token"] for request in bucket.requests} == {"token"}
    assert ((tmp_path / "runs").stat().st_size > 1) == is_renewed


def test_a_failing_process_is_quoted_but_not_to_a_servers_callers(settings, start_server):
    command = f"{sys.executable} -c \"exit('vault is sealed')\""
    env = settings(f"[default]\nENDPOINT\ncredential_process = {command}\n")
    assert "vault is sealed" in failure(env)
    server = start_server("--source=data=s3://b", env=env)
    with refused(Code.FAILED_PRECONDITION, "its log says why"):
        hashed(server)
    eventually(lambda: "vault is sealed" in server.log())


def test_a_role_is_assumed(bucket, settings):
    def assume(exchange):
        asked = parse_qs(exchange.rfile.read(exchange.size()).decode())
        assert asked["RoleArn"] == ["arn:aws:iam::1:role/audit"]
        fields = "<AccessKeyId>assumed</AccessKeyId><SecretAccessKey>s</SecretAccessKey>"
        fields += "<SessionToken>t</SessionToken><Expiration>2099-01-01T00:00:00Z</Expiration>"
        page = f"<AssumeRoleResult><Credentials>{fields}</Credentials></AssumeRoleResult>"
        exchange.wfile.write(
            exchange.begin(200, f"<AssumeRoleResponse>{page}</AssumeRoleResponse>".encode())
        )

    bucket.script["POST"] = [assume]
    config = "[default]\nENDPOINT\nrole_arn = arn:aws:iam::1:role/audit\nsource_profile = base\n"
    sts = f"http://127.0.0.1:{bucket.port}"
    env = settings(config, f"[base]\n{KEYS.format('base')}", AWS_ENDPOINT_URL_STS=sts)
    assert signer(bucket, env)[0] == "assumed"


@pytest.mark.parametrize(
    ("profile", "words"),
    [
        ("region = eu-west-3", "no credentials"),
        ("aws_access_key_id = half", "gives no credentials"),
        ("credential_process = false", "gives no credentials"),
        ("sso_session = work", "export-credentials"),
        (
            "role_arn = arn:aws:iam::1:role/a\ncredential_source = Ec2InstanceMetadata",
            "--instance-cred",
        ),
        ("role_arn = arn:aws:iam::1:role/a\ncredential_source = ecscontainer", "--instance-cred"),
    ],
)
def test_nothing_falls_through_to_a_metadata_service(bucket, metadata, settings, profile, words):
    sts = f"http://127.0.0.1:{bucket.port}"
    assert words in failure(settings(f"[default]\nENDPOINT\n{profile}\n", AWS_ENDPOINT_URL_STS=sts))
    assert metadata.requests == bucket.requests == []


def test_the_flag_lets_it_ask_one(metadata, settings):
    env = settings("[default]\nENDPOINT\n")
    del env["AWS_CONTAINER_CREDENTIALS_FULL_URI"]
    metadata.script["PUT"] = [refuse(404)]
    failure(env, "--instance-credentials")
    assert metadata.requests[0].key == "/latest/api/token"


@pytest.mark.full
def test_seaweedfs_behind_https_with_a_private_authority(tmp_path, start_server, data):
    program("weed")
    authority, stranger = Authority(tmp_path, "authority"), Authority(tmp_path, "stranger")
    with (
        seaweed(tmp_path) as weed,
        https_front(tmp_path, weed.port, *authority.issue("s3")) as address,
    ):
        s3_client(weed.port).put_object(Bucket="safe", Key="object", Body=data)
        env = aws_settings(weed.port) | {"AWS_ENDPOINT_URL_S3": f"https://{address}"}
        trusting = env | {"AWS_CA_BUNDLE": str(authority.certificate)}
        done = hashlane("sum", "-r", "s3://safe", env=trusting)
        assert done.stdout.decode() == f"{digest(data).hex()}  s3://safe/object\n"
        server = start_server("--source=data=s3://safe", env=trusting)
        assert [result.digest for result in hashed(server)] == [digest(data)]
        dedup = Dedup(tmp_path, "s3://safe/store", trusting)
        dedup.add(data[: 2 * MIB])
        assert dedup.restore() == data[: 2 * MIB]

        profile = f"[default]\naws_access_key_id = {KEY}\naws_secret_access_key = {SECRET}\n"
        profile += f"endpoint_url = https://{address}\nca_bundle = {authority.certificate}\n"
        (tmp_path / "config").write_text(profile)
        by_profile = {"AWS_CONFIG_FILE": str(tmp_path / "config"), "NO_PROXY": "127.0.0.1"}
        hashlane("sum", "s3://safe/object", env=by_profile)
        for wary in (env, env | {"AWS_CA_BUNDLE": str(stranger.certificate)}):
            assert b"certificate" in hashlane("sum", "s3://safe/object", env=wary, code=1).stderr
