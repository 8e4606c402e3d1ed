"""A mock fails its test if the fault that it was given never happens."""

import pytest

from tests.support.mock_bucket import MockBucket, close
from tests.support.python_clients import Scripted
from tests.support.python_proxies import Answering, hang_up
from tests.support.script import Always, Script
from tests.support.wire import Code


def fails():
    return pytest.raises(AssertionError, match="never took 1 of its steps")


def test_steps_come_in_order_and_the_last_may_repeat():
    script = Script(["first", Always("again")])
    assert script.take(None) == "first"
    with fails():
        script.check_used()
    assert [script.take(None) for _ in range(3)] == ["again"] * 3
    script.check_used()


def test_a_step_after_one_that_repeats_is_unused():
    script = Script([Always("again"), "unreachable"])
    script.take(None)
    with fails():
        script.check_used()


def test_a_bucket_checks_a_script_that_is_replaced_and_the_last_one():
    with fails(), MockBucket() as bucket:
        bucket.script["GET"] = [close]
        with fails():
            bucket.script["GET"] = []


def test_the_grpc_mocks_check_their_scripts():
    with fails(), Scripted((Code.UNAVAILABLE, "away")):
        pass
    with fails(), Answering(Always(hang_up)):
        pass
