import pytest

SOURCE = """\
import Foundation

/// Charges customers.
@MainActor
open class Orders<T>: Service, Core.Audited {
    private(set) var first = 1, second = 2
    fileprivate var count: Int {
        let local = prices[0]
        return local
    }

    init?(store: Store) { super.init() }
    deinit {}

    class func charge(amount: Int) async throws -> Bool {
        retry { store.save(Timer<Int>(), .cents(amount), "catalog") }
    }

    subscript(index: Int) -> Int { index }
    static func == (a: Orders, b: Orders) -> Bool { true }
}

public extension Shop.Cart where T: Priced {
    func clear() {}
}

enum State { case open, paid(Int) }
struct Receipt {}
actor Ledger {}
typealias Cents = Int

protocol Store: AnyObject {
    associatedtype Key
    var size: Int { get }
    func load() -> Key
}

func main() {}
"""


@pytest.fixture
def swift(parse):
    return parse("Orders.swift", SOURCE)


def test_definitions(swift):
    assert swift.kinds == {
        "Orders": "class",
        "Orders.first": "field",
        "Orders.second": "field",
        "Orders.count": "field",
        "Orders.init": "method",
        "Orders.deinit": "method",
        "Orders.charge": "method",
        "Orders.subscript": "method",
        "Orders.==": "method",
        "Shop.Cart.clear": "method",
        "State": "enum",
        "State.open": "constant",
        "State.paid": "constant",
        "Receipt": "struct",
        "Ledger": "class",
        "Cents": "type",
        "Store": "interface",
        "Store.Key": "type",
        "Store.size": "field",
        "Store.load": "method",
        "main": "function",
    }


def test_details(swift):
    orders, charge = swift["Orders"], swift["Orders.charge"]
    assert orders.signature == "open class Orders<T>: Service, Core.Audited"
    assert (orders.doc, orders.bases) == ("Charges customers.", "Service,Core.Audited")
    assert charge.signature == "class func charge(amount: Int) async throws -> Bool"
    assert charge.static
    assert charge.asynchronous
    seen = [swift[name].visibility for name in ("Orders", "Orders.first", "Orders.count", "Shop.Cart.clear")]
    assert seen == ["public", "internal", "private", "public"]


def test_uses(swift):
    assert all(swift.roles(name) == {"call"} for name in ("retry", "save", "Timer", "cents"))
    assert swift.roles("prices") == swift.roles("Cart") == {"ref"}
    assert swift.roles("catalog") == set()
    assert swift.imports == [("Foundation", None, None)]
