"""A small project to search."""

FILES = {
    "shop/net/retry.py": '''\
import time

MAX_ATTEMPTS = 5


def sleep_with_backoff(attempt):
    """Wait longer after each failed retry."""
    time.sleep(2**attempt)


def parse_header(line):
    return line.split(":")
''',
    "shop/billing/cards.py": '''\
from shop.net.retry import sleep_with_backoff


class CardProcessor:
    fee_rate = 0.02

    def charge(self, card, amount):
        """Take money from a customer."""
        sleep_with_backoff(1)
        if card.expired:
            raise ValueError("The plastic has lapsed")
        return amount

    def refund(self, card):
        return None


class CardProcessors:
    pass
''',
    "shop/pictures.py": '''\
def make_thumbnail(image, width):
    """Shrink a photo."""
    return image.resize(width)
''',
    "tests/test_retry.py": '''\
def test_retries_back_off():
    """Retries are backed off."""
    assert sleep_with_backoff(0) is None
''',
    "README.md": """\
# Shop

Sells things.

## Deploying

Push to the release branch on Tuesdays.

```sh
# not a heading
make ship
```
""",
}
