"""Fixtures that the cluster tests and the client tests share."""

import contextlib

import pytest


@pytest.fixture
def closing():
    """Closes what it is given when the test ends, last first."""
    with contextlib.ExitStack() as stack:
        yield lambda resource: stack.enter_context(contextlib.closing(resource))


@pytest.fixture(scope="module")
def keep():
    """As `closing`, for all the tests of a file."""
    with contextlib.ExitStack() as stack:
        yield lambda resource: stack.enter_context(contextlib.closing(resource))
