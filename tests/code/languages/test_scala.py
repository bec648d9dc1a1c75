import pytest

SOURCE = """\
package shop.billing

import shop.core.Service
import shop.stock.{Item => Good, Shelf}, java.util._

/** Charges customers. */
@deprecated("catalog")
final case class Orders[T](store: Store) extends core.Base[T](1) with Audited {
  private val first, second = 1

  private[shop] def charge(amount: Int): Boolean = {
    val local = new Timer(amount)
    retry[Int](store.save(amount max 1))
  }

  type Id = Long
}

object Orders {
  def create() = 1
}

trait Store:
  def save(amount: Int): Unit

enum State:
  case Open, Paid

extension (text: String) def price = 1
"""


@pytest.fixture
def scala(parse):
    return parse("Orders.scala", SOURCE)


def test_definitions(scala):
    assert scala.kinds == {
        "shop.billing": "namespace",
        "Orders": "class",
        "Orders.store": "field",
        "Orders.first": "field",
        "Orders.second": "field",
        "Orders.charge": "method",
        "Orders.Id": "type",
        "Orders.create": "method",
        "Store": "interface",
        "Store.save": "method",
        "State": "enum",
        "State.Open": "constant",
        "State.Paid": "constant",
        "String.price": "method",
    }


def test_details(scala):
    orders, charge = scala["Orders"], scala["Orders.charge"]
    assert (orders.doc, orders.bases) == ("Charges customers.", "core.Base,Audited")
    assert charge.signature == "private[shop] def charge(amount: Int): Boolean"
    assert (charge.visibility, charge.static, scala["Orders.create"].static) == ("private", False, True)


def test_uses(scala):
    assert scala.roles("Timer") == scala.roles("retry") == scala.roles("max") == {"call"}
    assert scala.lines("save", "call") == [13]
    assert scala.roles("catalog") == set()
    assert scala.imports == [
        ("shop.core", "Service", None),
        ("shop.stock", "Item", "Good"),
        ("shop.stock", "Shelf", None),
        ("java.util", "*", None),
    ]
