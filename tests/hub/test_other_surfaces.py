"""The hub as the viewer asks it."""

from aidex_cli.shell.invoke import answer, find_action


def test_a_page_can_follow_logs_and_widgets(hub):
    def view(command, action, **arguments):
        return answer(find_action(command, action, "viewer"), arguments)

    hub.log(*"abcde")
    hub.post("/panel", {"id": "wave", "type": "plot", "value": [1, 2]})
    assert view("log", "query", limit=2).more == {"more": 3}
    page = view("log", "query", after=1, order="newest", limit=2, wait="20s")
    assert ([entry["id"] for entry in page.records], page.more) == ([5, 4], {"more": 2})
    assert view("panel", "list").records[0]["samples"] == [1, 2]
