import pytest

SOURCE = """\
<h1>catalog</h1>
<?php
namespace Shop\\Billing;

use Core\\Log, Core\\Retry as Again;
use Shop\\{Cart, Stock\\Item as Line};
use Closure;
require_once __DIR__ . '/boot.php';

define('LIMIT', 3);

/**
 * Charges customers.
 */
#[Service]
final class Orders extends \\Core\\Base implements Store
{
    use Counts;

    const TABLE = 'orders';
    protected static int $made = 0, $lost;

    public function __construct(private Cart $cart, $plain) {}

    # Takes the money.
    private static function charge(int $amount = LIMIT): bool
    {
        $local = new Receipt("$amount catalog");
        return Log::write($local?->total(), $this->cart->sum(), \\strlen(''));
    }
}

interface Store { function get(); }
trait Counts { public function count() {} }
enum State: int { case Open = 1; }
function helper() {}
$shout = fn($text) => $text;
"""


@pytest.fixture
def php(parse):
    return parse("orders.php", SOURCE)


def test_definitions(php):
    assert php.kinds == {
        "Shop\\Billing": "namespace",
        "LIMIT": "constant",
        "Orders": "class",
        "Orders.TABLE": "constant",
        "Orders.made": "field",
        "Orders.lost": "field",
        "Orders.__construct": "method",
        "Orders.cart": "field",
        "Orders.charge": "method",
        "Store": "interface",
        "Store.get": "method",
        "Counts": "interface",
        "Counts.count": "method",
        "State": "enum",
        "State.Open": "constant",
        "helper": "function",
        "shout": "function",
    }


def test_a_class(php):
    orders = php["Orders"]
    assert orders.signature == "final class Orders extends \\Core\\Base implements Store"
    assert (orders.start_line, orders.line, orders.end_line) == (12, 16, 31)
    assert (orders.doc, orders.bases) == ("Charges customers.", "Core.Base,Store,Counts")


def test_members(php):
    charge = php["Orders.charge"]
    assert charge.signature == "private static function charge(int $amount = LIMIT): bool"
    assert (charge.visibility, charge.static, charge.doc) == ("private", True, "Takes the money.")
    assert [php[f"Orders.{name}"].visibility for name in ("lost", "cart")] == ["protected", "private"]


def test_roles(php):
    assert all(php.roles(name) == {"call"} for name in ("write", "total", "sum", "strlen", "Receipt"))
    assert php.roles("Log") == {"import", "ref"}
    assert php.lines("amount", "ref") == [26, 28]
    assert php.roles("catalog") == set()


def test_imports(php):
    assert php.imports == [
        ("Core", "Log", None),
        ("Core", "Retry", "Again"),
        ("Shop", "Cart", None),
        ("Shop\\Stock", "Item", "Line"),
        ("", "Closure", None),
        ("/boot.php", None, None),
    ]
