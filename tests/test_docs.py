"""The manual's `sh` examples run as written, page by page, in a small project."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from aidex_cli.shell.signatures import action_names
from aidex_cli.shell.table import COMMANDS
from tests.driver import AIDEX, commit, write

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]

ORDERS = '''\
from shop.payments import pay


class OrderService:
    """Takes orders and charges for them."""

    def charge(self, order):
        return pay(order.total)
'''
SHOP = {
    "README.md": "# Shop\n\nOrders are charged once.\n",
    "shop/__init__.py": "",
    "shop/orders.py": ORDERS,
    "shop/payments.py": '''\
import time


def pay(cents, retries=3):
    """Charge the card, backing off between retries."""
    for attempt in range(retries):
        time.sleep(2**attempt)
''',
    "shop/checkout.py": """\
from shop.orders import OrderService


def check_out(order):
    return OrderService().charge(order)
""",
    "tests/test_orders.py": """\
from shop.orders import OrderService


def test_charge():
    OrderService().charge(None)
""",
}


def examples(page):
    return re.findall(r"^```sh\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


# The reference's examples name things that only a user has. tests/shell/test_table.py parses them.
@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page) and page.stem != "commands"], ids=lambda page: page.stem
)
def test_examples_run(page, aidex, project):
    commit(project, SHOP)
    write(project, {"shop/orders.py": ORDERS + "\n    def cancel(self, order):\n        pass\n"})
    path = f"{Path(AIDEX).parent}{os.pathsep}{os.environ['PATH']}"
    try:
        done = subprocess.run(
            ["bash", "-ex", "-c", "\n".join(examples(page))],
            cwd=project,
            env={**os.environ, "PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
    finally:
        aidex("log", "stop", status=None)
    assert done.returncode == 0, done.stderr
    assert '{"error":' not in done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_tables_of_equivalents_name_real_commands():
    tables = (ROOT / "docs/migrating.md").read_text("utf-8").partition("## AiDex")[2]
    for cell in re.findall(r"\| ([^|]*) \|$", tables, re.MULTILINE):
        for command, action in re.findall(r"`([a-z]+) ?([a-z]*)", cell):
            assert command in COMMANDS
            assert not action or action in action_names(command, "shell")
