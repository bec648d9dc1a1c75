"""What another local server, such as the viewer, builds on."""

import threading

from starlette.responses import JSONResponse

from aidex_cli.core import service
from aidex_cli.core.serving import listening
from aidex_cli.shell.invoke import answer, find_action


def test_an_asgi_application_is_found_asked_and_stopped():
    def serve():
        async def app(scope, receive, send):
            await JSONResponse({"here": True}, 200 if server.authorised(scope) else 401)(scope, receive, send)

        with listening("example", 0) as server:
            up.set()
            server.run(app)

    up = threading.Event()
    threading.Thread(target=serve, daemon=True).start()
    assert up.wait(60)
    running = service.find("example")
    assert service.ask(running, "/") == (200, {"here": True})
    assert service.ask(running._replace(token="guess"), service.STOP_PATH)[0] == 401
    assert service.stop("example") == running
    assert service.find("example") is None


def test_a_page_can_follow_logs_and_widgets(hub):
    def view(command, action, **arguments):
        return answer(find_action(command, action, "viewer"), arguments)

    hub.log(*"abcde")
    hub.post("/panel", {"id": "wave", "type": "plot", "value": [1, 2]})
    assert view("log", "query", limit=2).more == {"more": 3}
    page = view("log", "query", after=1, order="newest", limit=2, wait="20s")
    assert ([entry["id"] for entry in page.records], page.more) == ([5, 4], {"more": 2})
    assert view("panel", "list").records[0]["samples"] == [1, 2]
