import pytest

from aidex_cli.graph.fingerprints import fingerprints

SOURCE = """\
import 'package:shop/core.dart' as core;
import 'stock.dart' show Item, Shelf;

const limit = 3;

/// Charges customers.
@Service('catalog')
abstract class Orders<T> extends Base<T> with Audited implements Store {
  final int _count;

  Orders(this._count) : super();
  factory Orders.empty() => Orders(0);

  @override
  static Future<bool> charge(int amount) async {
    var local = const Timer();
    return retry(store?.save(amount)..flush());
  }

  int get count => _count;
  bool operator ==(Object other) => true;
}

mixin Audited on Base {}
enum State { open, paid }
typedef Handler = void Function();

extension Prices on String {
  int price() => 1;
}

void main() {}
"""


@pytest.fixture
def dart(parse):
    return parse("orders.dart", SOURCE)


def test_definitions(dart):
    assert dart.kinds == {
        "limit": "constant",
        "Orders": "class",
        "Orders._count": "field",
        "Orders.Orders": "method",
        "Orders.empty": "method",
        "Orders.charge": "method",
        "Orders.count": "method",
        "Orders.operator ==": "method",
        "Audited": "class",
        "State": "enum",
        "State.open": "constant",
        "State.paid": "constant",
        "Handler": "type",
        "String.price": "method",
        "main": "function",
    }


def test_details(dart):
    orders, charge = dart["Orders"], dart["Orders.charge"]
    assert (orders.doc, orders.bases) == ("Charges customers.", "Base,Audited,Store")
    assert charge.signature == "static Future<bool> charge(int amount)"
    assert (charge.start_line, charge.end_line, charge.static, charge.asynchronous) == (14, 18, True, True)
    assert (dart["Orders._count"].visibility, dart["Orders.count"].visibility) == ("private", "public")
    assert dart["limit"].signature == "const limit = 3"


def test_uses(dart):
    assert all(dart.roles(name) == {"call"} for name in ("Timer", "retry", "save", "flush"))
    assert dart.roles("store") == {"ref"}
    assert dart.roles("catalog") == set()
    assert dart.imports == [
        ("package:shop/core.dart", None, "core"),
        ("stock.dart", "Item", None),
        ("stock.dart", "Shelf", None),
    ]


def test_a_changed_body_changes_the_fingerprint():
    before, after = (fingerprints(b"int f() { return %d; }" % value, "dart") for value in (1, 2))
    assert before["f"] != after["f"]
