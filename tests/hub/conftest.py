import pytest

from aidex_cli.core import service
from tests.hub.wire import Hub


@pytest.fixture(autouse=True)
def no_hub_is_left(home):
    yield
    service.stop("hub")


@pytest.fixture
def serve(aidex):
    """Starts a detached hub on a free port."""
    return lambda *options: Hub(aidex("log", "serve", "--detach", "--port", 0, *options).record["port"])


@pytest.fixture
def hub(serve):
    return serve()
