import pytest

from compatibility.driving import VERSIONS, served_by, unpack


@pytest.fixture(params=VERSIONS)
def release(request, own_user_folder):
    """Each pinned version in turn, with its files in the current folder."""
    unpack(request.param)
    return request.param


@pytest.fixture(autouse=True)
def endpoint(server):
    """The loopback server, which gets whatever is sent to the address that the releases' projects name."""
    with served_by(server):
        yield server
