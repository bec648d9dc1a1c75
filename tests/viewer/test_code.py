import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.driver import commit, write

ORDERS = '''\
from shop.payments import charge


class Order:
    """An order."""

    def place(self, total: int) -> str:
        return charge(total)  # once
'''
PAYMENTS = "def charge(cents):\n    return f'{cents} paid'\n"


@pytest.fixture(autouse=True)
def shop(project):
    commit(
        project, {"shop/orders.py": ORDERS, "shop/payments.py": PAYMENTS, "main.py": "", "LICENCE": "Free\n"}
    )


def item(page, name):
    return page.get_by_role("treeitem").filter(has_text=name)


def test_a_folder_is_read_when_opened_and_shows_git_states(view, project):
    write(project, {"shop/payments.py": PAYMENTS + "X = 1\n", "shop/new.py": "y = 1\n"})
    page = view("code")
    expect(page.get_by_role("treeitem")).to_have_text([re.compile("shop"), re.compile("main.py")])
    item(page, "shop").click()
    expect(item(page, "payments.py").locator(".git")).to_have_text("M")
    expect(item(page, "new.py").locator(".git")).to_have_text("U")
    expect(item(page, "new.py").locator(".recent")).to_be_visible()
    expect(page.locator(".overview")).to_contain_text("shop/new.py")
    page.get_by_role("button", name="All files").click()
    item(page, "LICENCE").click()
    expect(page.locator(".source")).to_contain_text("Free")
    write(project, {"LICENCE": "Open\n"})
    expect(page.locator(".source")).to_contain_text("Open")


def test_a_file_has_signatures_and_coloured_source(view):
    page = view("code", path="shop/orders.py")
    expect(page.locator(".source .is-keyword").first).to_have_text("from")
    expect(page.locator(".source .is-comment")).to_have_text("# once")
    assert page.locator(".block pre").last.text_content() == ORDERS
    page.locator(".outline").get_by_text("place(self, total: int) -> str").click()
    expect(page).to_have_url(re.compile("line=7"))
    expect(page.locator(".marker")).to_have_css("top", f"{6 * 19}px")


def test_a_name_leads_to_its_definition_callers_references_and_facts(view, aidex):
    aidex("graph", "remember", "Payments", "Charges must be idempotent", "--about", "charge")
    page = view("code", path="shop/orders.py")
    expect(page.locator(".source .is-keyword").first).to_be_visible()
    page.locator(".source .name", has_text="charge").last.click()
    panel = page.locator(".symbol")
    expect(panel.locator("section", has_text="Pinned facts")).to_contain_text("Charges must be idempotent")
    expect(panel.locator("section", has_text="Callers")).to_contain_text("Order.place")
    expect(panel.locator("section", has_text="References")).to_contain_text("from shop.payments import")
    panel.locator("section", has_text="Definitions").get_by_role("link").click()
    expect(page.locator(".source")).to_contain_text("paid")
    page.keyboard.press("Escape")
    expect(panel).to_be_hidden()


def test_it_follows_edits(view, project):
    page = view("code", path="shop/payments.py")
    expect(page.locator(".source")).to_contain_text("paid")
    write(project, {"shop/payments.py": "def refund(cents):\n    pass\n", "shop/extra.py": "z = 1\n"})
    expect(page.locator(".source")).to_contain_text("def refund")
    expect(page.locator(".outline")).to_contain_text("refund(cents)")
    expect(item(page, "extra.py")).to_be_visible()
    shutil.rmtree(project / "shop")
    expect(page.locator(".file .failed")).to_contain_text("shop/payments.py")
    expect(item(page, "shop")).to_have_count(0)


def test_a_long_file_opens_at_its_line(view, project):
    write(project, {"long.py": "".join(f"print(value_{n})\n" for n in range(1, 3001))})
    page = view("code", path="long.py", line=2500)
    expect(page.locator(".source .is-type").first).to_be_attached()
    name = page.locator(".source .name", has_text="value_2500")
    expect(name).to_be_in_viewport()
    assert abs(name.bounding_box()["y"] - page.locator(".marker").bounding_box()["y"]) < 5


def test_the_keyboard_walks_the_tree(view):
    page = view("code")
    expect(item(page, "shop")).to_be_visible()
    for key in ("j", "ArrowRight"):
        page.keyboard.press(key)
    expect(item(page, "orders.py")).to_be_visible()
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".source")).to_contain_text("class Order")
