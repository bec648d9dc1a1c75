import pytest

from aidex_cli.graph.fingerprints import fingerprints


def code(parsed):
    return {symbol: kind for symbol, kind in parsed.kinds.items() if kind not in ("macro", "namespace")}


@pytest.mark.parametrize("filename", ["a.c", "a.h"])
@pytest.mark.parametrize(
    "head",
    [
        "API int charge(int a)",
        "DWORD WINAPI charge(int a)",
        "static INLINE order_t * FAR charge(int a)",
        "PyAPI_FUNC(int) charge(int a)",
        'DEPRECATED("no") API order_t charge(int a)',
        "static int __init charge(_In_ int a)",
        "int charge(int a UNUSED) NOTHROW NONNULL(1)",
        "EXPORT(int charge(int a))",
        "local int charge(int a)",
        "int charge OF((int a))",
        "BEGIN_DECLS\n\nBOOL\ncharge(int a)",
        "REGISTER(order, 1)\nint charge(int a)",
        "#ifdef WIDE\nint charge(long a)\n#else\nint charge(int a)\n#endif\n",
    ],
)
def test_a_function_among_macros(parse, filename, head):
    parsed = parse(filename, f"{head} {{\n  return pay(a);\n}}\nvoid after(void) {{}}\n")
    assert code(parsed) == {"charge": "function", "after": "function"}
    assert parsed.roles("pay") == {"call"}


def test_a_hidden_macro_stays_in_the_signature_and_is_found(parse):
    parsed = parse("a.c", "/* Pays. */\nSHOP_API DWORD WINAPI charge(void);\n")
    assert (parsed["charge"].signature, parsed["charge"].doc) == (
        "SHOP_API DWORD WINAPI charge(void)",
        "Pays.",
    )
    assert parsed.roles("SHOP_API") == parsed.roles("WINAPI") == {"ref"}


def test_a_class_among_macros(parse):
    source = """\
SHOP_BEGIN_NAMESPACE
UCLASS(Blueprintable)
class VISIBLE("default") Orders : public QObject {
  Q_OBJECT
  Q_PROPERTY(int count READ count)
 public slots:
  CONSTEXPR Orders(int a) : count_(a) {}
  template <class T, ENABLE_IF(!is_void<T>::value)>
  NODISCARD auto total(Options options = {}) const NOEXCEPT -> int {
    if CONSTEXPR_20 (sizeof(T) > 1) return 1;
    SHOP_TRY { pay(); } SHOP_CATCH(...) {}
  }
 signals:
  void paid();
 private:
  DWORD count_ GUARDED_BY(mutex_);
  DISALLOW_COPY(Orders);
};
class URL { URL() {} };
SHOP_END_NAMESPACE
"""
    parsed = parse("orders.h", source)
    assert code(parsed) == {
        "Orders": "class",
        "Orders.Orders": "method",
        "Orders.total": "method",
        "Orders.paid": "method",
        "Orders.count_": "field",
        "URL": "class",
        "URL.URL": "method",
    }
    assert (parsed["Orders.paid"].visibility, parsed["Orders.count_"].visibility) == ("public", "private")


def test_cpp_that_the_grammar_misreads(parse):
    source = """\
Orders::~Orders() = default;
inline Orders::operator bool() const { return true; }
void Orders::add(Item* shop_nonnull item, Cart& cart LIFETIME_BOUND) {}
using Getter SHOP_DEPRECATED = int (Orders::*)(int);
"""
    assert list(parse("a.cc", source).kinds) == [
        "Orders.~Orders",
        "Orders.operator bool",
        "Orders.add",
        "Getter",
    ]


def test_names_in_capitals_are_still_names(parse):
    source = """\
typedef struct TAG { FIELDS } TAG_T;
struct TAG GLOBAL;
static const Size MAX_SIZE = 1;
typedef BOOL (WINAPI *hook_t)(int);
enum { ONLY_ONE };
DWORD MD5(const BYTE *data);
"""
    assert code(parse("a.h", source)) == {
        "TAG": "struct",
        "TAG_T": "type",
        "GLOBAL": "constant",
        "MAX_SIZE": "constant",
        "hook_t": "type",
        "ONLY_ONE": "constant",
        "MD5": "function",
    }


def test_a_macro_with_a_body_defines_what_it_names(parse):
    source = """\
TEST_F(Orders, Charges) {
  int local = pay();
  FOR_EACH(item, items) { ship(item); }
}
TEST_CASE("refunds twice", "[slow]") {}
PHP_FUNCTION(strlen)
{
}
"""
    parsed = parse("a.cc", source)
    assert parsed.kinds == {"Orders.Charges": "method", "refunds twice": "function", "strlen": "function"}
    assert (parsed["Orders.Charges"].line, parsed["Orders.Charges"].end_line) == (1, 4)
    assert parsed.roles("FOR_EACH") == parsed.roles("ship") == {"call"}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_body_of_a_define(parse, newline):
    source = """\
#ifndef ORDERS_H
#define ORDERS_H
struct order {
// Pays twice.
#define CHARGE(o) /* Ask first. */ \\
  pay(o, 订单, "catalog")
  int id;
};
#endif
"""
    parsed = parse("a.h", source.replace("\n", newline))
    assert parsed.kinds == {"order": "struct", "CHARGE": "macro", "order.id": "field"}
    assert (parsed["CHARGE"].doc, parsed["CHARGE"].line, parsed["CHARGE"].end_line) == ("Pays twice.", 5, 6)
    assert parsed.lines("pay", "call") == parsed.lines("订单", "ref") == [6]
    assert parsed.lines("ORDERS_H", "ref") == [1, 2]
    assert parsed.roles("catalog") == parsed.roles("Ask") == set()
    assert "Ask first." in parsed.comments


def test_every_branch_is_read_except_a_dead_one(parse):
    source = """\
#if 0
It isn't code {
#elif defined(WINDOWS)
void windows(void) {
#ifdef OLD
  if (old()) {
#else
  if (recent()) {
#endif
  }
}
#else
void posix(void) {}
#endif
"""
    parsed = parse("a.c", source)
    assert parsed.kinds == {"windows": "function", "posix": "function"}
    assert parsed["windows"].end_line == 11
    assert parsed.roles("old") == parsed.roles("recent") == {"call"}


def test_conditions_in_csharp(parse):
    source = "#if NET\npublic class A : B\n#else\nclass A\n#endif\n{\n  void Run() {}\n}\n"
    parsed = parse("A.cs", source)
    assert parsed.kinds == {"A": "class", "A.Run": "method"}
    assert parsed.roles("NET") == {"ref"}


@pytest.mark.parametrize(
    "source", ["#endif\n#else\n", "API(", "#define", "/* open", "API", ") API {", "#if 0"]
)
def test_fragments(parse, source):
    assert "kept" in parse("a.h", f"void kept();\n{source}").kinds


def test_a_changed_macro_changes_its_fingerprint():
    before, after = (fingerprints(b"#define LIMIT %d\nint a;\n" % limit, "c") for limit in (1, 2))
    assert {symbol for symbol in before if before[symbol] != after[symbol]} == {"", "LIMIT"}
