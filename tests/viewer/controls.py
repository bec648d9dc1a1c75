"""Finding things on the page as a user does."""


def click(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def submit(page, label, /, **fields):
    """Fill the open dialog's fields by name, press its button and wait until it has closed."""
    dialog = page.get_by_role("dialog")
    for name, value in fields.items():
        dialog.locator(f"[name={name}]").fill(value)
    click(dialog, label)
    dialog.wait_for(state="detached")


def go(page, tab):
    page.get_by_role("navigation").get_by_role("link", name=tab).click()
