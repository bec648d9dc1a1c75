import pytest

SOURCE = """\
#include <vector>
using namespace shop::core;
using std::string;
namespace fs = std::filesystem;

namespace shop {

/// Charges customers.
template <class T>
class Orders final : public core::Service<T>, Audited {
  int count_ = 0, &alias_;

 public:
  Orders() : count_(1) {}
  ~Orders();
  virtual bool charge(int amount) const = 0;
  static Orders &shared();
  Orders &operator=(const Orders &) = delete;
  explicit operator bool() const { return count_; }
  using Id = long;
  enum class State : int { Open };

 protected:
  struct Line { void total(); };
};

template <class T>
Orders<T> &Orders<T>::shared() {
  Lock guard(mutex);
  auto each = [](int step) { int local = step; };
  store->template load<int>();
  core::detail::retry<3>(new core::Timer(1));
}

template <> struct Hash<int> {};
template <class T> concept Priced = true;
}

void shop::Cart::Item::clear() {}
shop::Cart::~Cart() {}
int Cart::total = 0;
"""


@pytest.fixture
def cpp(parse):
    return parse("orders.cpp", SOURCE)


def test_definitions(cpp):
    assert cpp.kinds == {
        "shop": "namespace",
        "Orders": "class",
        "Orders.count_": "field",
        "Orders.alias_": "field",
        "Orders.Orders": "method",
        "Orders.~Orders": "method",
        "Orders.charge": "method",
        "Orders.shared": "method",
        "Orders.operator=": "method",
        "Orders.operator bool": "method",
        "Orders.Id": "type",
        "Orders.State": "enum",
        "Orders.State.Open": "constant",
        "Orders.Line": "struct",
        "Orders.Line.total": "method",
        "Hash": "struct",
        "Priced": "interface",
        "Cart.Item.clear": "method",
        "Cart.~Cart": "method",
        "Cart.total": "field",
    }


def test_details(cpp):
    orders = cpp["Orders"]
    assert orders.signature == "template <class T> class Orders final : public core::Service<T>, Audited"
    assert (orders.doc, orders.bases, orders.start_line) == ("Charges customers.", "core.Service,Audited", 8)
    assert cpp["Orders.Orders"].signature == "Orders()"
    assert cpp["Orders.shared"].static
    seen = [cpp[f"Orders.{name}"].visibility for name in ("count_", "charge", "Line", "Line.total")]
    assert seen == ["private", "public", "protected", "public"]


def test_a_method_out_of_line_belongs_to_its_class(cpp):
    assert [each.line for each in cpp.definitions if each.symbol == "Orders.shared"] == [17, 28]


def test_uses(cpp):
    assert cpp.roles("load") == cpp.roles("retry") == cpp.roles("Timer") == {"call"}
    assert cpp.roles("guard") == {"ref"}
    assert cpp.imports == [
        ("vector", None, None),
        ("shop::core", None, None),
        ("std", "string", None),
        ("std::filesystem", None, "fs"),
    ]


def test_an_export_macro_is_not_the_class(parse):
    header = parse("foo.h", "class ENGINE_API Foo : public Bar {\n public:\n  void run();\n};\n")
    assert header.kinds == {"Foo": "class", "Foo.run": "method"}
    assert header["Foo"].bases == "Bar"


def test_internal_linkage_is_private(parse):
    source = "namespace { int a() {} }\nstatic int b();\nnamespace n { static int c() {} }\n"
    found = parse("a.cc", source + "struct S { static int d(); };\nint e();\n")
    assert [each.name for each in found.definitions if each.visibility == "private"] == ["a", "b", "c"]


def test_a_comment_beside_a_value_is_its_doc(parse):
    found = parse("a.h", "struct S {\n  int a; ///< Cents.\n  int b;\n};\nenum E { X, /* First. */\n Y };\n")
    assert {each.name: each.doc for each in found.definitions if each.doc} == {"a": "Cents.", "X": "First."}
