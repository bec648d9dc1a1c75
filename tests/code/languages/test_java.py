import pytest

SOURCE = """\
package shop.billing;

import java.util.List;
import static shop.Policy.retry;
import shop.core.*;

/**
 * Charges customers.
 */
@Service("catalog")
public class Orders<T> extends core.Base<T> implements Audited, Comparable<T> {
  private static final int LIMIT = 3;
  int first, second;

  Orders() {}

  @Override
  protected static boolean charge(int amount) throws Declined {
    Timer local = new core.Timer<>();
    items.forEach(Ledger::post);
    return retry(amount);
  }

  enum State { OPEN, PAID }
  record Receipt(int cents) { Receipt {} }
  interface Store extends Closeable { int SIZE = 1; void save(); }
  @interface Audit { int level() default 1; }
}
"""


@pytest.fixture
def java(parse):
    return parse("Orders.java", SOURCE)


def test_definitions(java):
    assert java.kinds == {
        "shop.billing": "namespace",
        "Orders": "class",
        "Orders.LIMIT": "constant",
        "Orders.first": "field",
        "Orders.second": "field",
        "Orders.Orders": "method",
        "Orders.charge": "method",
        "Orders.State": "enum",
        "Orders.State.OPEN": "constant",
        "Orders.State.PAID": "constant",
        "Orders.Receipt": "class",
        "Orders.Receipt.cents": "field",
        "Orders.Receipt.Receipt": "method",
        "Orders.Store": "interface",
        "Orders.Store.SIZE": "constant",
        "Orders.Store.save": "method",
        "Orders.Audit": "interface",
        "Orders.Audit.level": "method",
    }


def test_details(java):
    orders, charge = java["Orders"], java["Orders.charge"]
    assert (orders.doc, orders.bases) == ("Charges customers.", "core.Base,Audited,Comparable")
    assert charge.signature == "protected static boolean charge(int amount) throws Declined"
    assert (charge.start_line, charge.line, charge.end_line, charge.static) == (17, 18, 22, True)
    seen = [java[f"Orders.{name}"].visibility for name in ("LIMIT", "first", "charge", "Store.save")]
    assert seen == ["private", "internal", "protected", "public"]


def test_uses(java):
    assert java.lines("Timer", "call") == [19]
    assert java.roles("post") == {"call"}
    assert java.roles("Ledger") == {"ref"}
    assert java.roles("retry") == {"import", "call"}
    assert java.roles("catalog") == set()
    assert java.imports == [
        ("java.util", "List", None),
        ("shop.Policy", "retry", None),
        ("shop.core", "*", None),
    ]
