import pytest

SOURCE = """\
package shop.billing

import shop.core.retry as again
import shop.stock.*

/** Charges customers. */
@Service("catalog")
class Orders<T>(private val store: Store, limit: Int) : core.Base<T>(limit), Audited {
    constructor() : this(Store(), 1)

    init {
        val warm = store.load()
    }

    val count: Int
        get() = 1

    internal suspend fun charge(amount: Int): Boolean {
        val local = "$amount of ${total()}"
        return again { store?.save(amount) }
    }

    companion object {
        const val LIMIT = 3
        fun create() = Orders<Int>()
    }
}

enum class State { OPEN, PAID }

interface Store {
    fun save(amount: Int)
}

object Registry

typealias Cents = Int

fun <T> List<T>?.cheapest(): T = first()

val String.price get() = 1

private fun main() {}
"""


@pytest.fixture
def kotlin(parse):
    return parse("Orders.kt", SOURCE)


def test_definitions(kotlin):
    assert kotlin.kinds == {
        "shop.billing": "namespace",
        "Orders": "class",
        "Orders.store": "field",
        "Orders.constructor": "method",
        "Orders.count": "field",
        "Orders.charge": "method",
        "Orders.LIMIT": "constant",
        "Orders.create": "method",
        "State": "enum",
        "State.OPEN": "constant",
        "State.PAID": "constant",
        "Store": "interface",
        "Store.save": "method",
        "Registry": "class",
        "Cents": "type",
        "List.cheapest": "method",
        "String.price": "field",
        "main": "function",
    }


def test_details(kotlin):
    orders, charge = kotlin["Orders"], kotlin["Orders.charge"]
    assert (orders.doc, orders.bases, orders.visibility) == (
        "Charges customers.",
        "core.Base,Audited",
        "public",
    )
    assert charge.signature == "internal suspend fun charge(amount: Int): Boolean"
    assert (charge.visibility, charge.asynchronous, charge.static) == ("internal", True, False)
    assert (kotlin["Orders.store"].visibility, kotlin["Orders.store"].doc) == ("private", None)
    assert kotlin["Orders.create"].static


def test_uses(kotlin):
    assert kotlin.lines("save", "call") == [20]
    assert kotlin.lines("amount", "ref") == [18, 19, 20, 32]
    assert kotlin.roles("total") == kotlin.roles("Base") == {"call"}
    assert kotlin.roles("again") == {"import", "call"}
    assert kotlin.roles("catalog") == set()
    assert kotlin.imports == [("shop.core", "retry", "again"), ("shop.stock", "*", None)]


def test_what_the_grammar_misreads(parse):
    source = """\
/** Marks it. */
@Target(AnnotationTarget.CLASS)
public annotation class Audit

class Cache(internal actual val store: Store) : Store by store {
    fun size(count: Int) = when (count) {
        1 -> "one"
        in 2..<9 -> "few"
        else -> Pair<*, Int>::second
    }

    fun clear() {}
}
"""
    parsed = parse("Cache.kt", source)
    assert list(parsed.kinds) == ["Audit", "Cache", "Cache.store", "Cache.size", "Cache.clear"]
    assert parsed["Audit"].doc == "Marks it."
    assert parsed.roles("AnnotationTarget") == {"ref"}
