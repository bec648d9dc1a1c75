"""In these projects a line that ends in `YES` calls the target for certain, and one in `MAYBE` by name."""

import re

import pytest

from tests.driver import write

PYTHON = {
    "shop/__init__.py": "from .pay import *\n",
    "shop/json.py": "def charge(): pass\n",
    "shop/pay.py": """\
def charge(): pass
class Base:
    def __init__(self): pass
    def save(self): pass
class Mixin:
    def other(self): pass
class Order(Mixin, Base):
    def save(self):
        super().save()  # Base
    def close(self):
        self.save()  # Order
class Unrelated:
    def save(self):
        self.save()
def make() -> Order: pass
""",
}

# The target, and the files. Each has a rival of the same name whose calls must not be listed.
PROJECTS = {
    "python imports": (
        "shop/pay.py:charge",
        {
            **PYTHON,
            "shop/a.py": """\
import json, shop.pay, shop.pay as p
from . import pay
from .pay import charge as bill
from shop import charge
def f(thing):
    charge()  # YES
    bill()  # YES
    shop.pay.charge()  # YES
    p.charge()  # YES
    (pay
        .charge())  # YES
    # A sentence that ends in pay.
    json.charge()
    thing.charge()  # MAYBE
def shadowed(charge, pay):
    charge()  # MAYBE
    pay.charge()  # MAYBE
def rebound():
    for x, charge in []:
        charge()  # MAYBE
def nested():
    def charge(): pass
    charge()
def local():
    from shop.json import charge
    charge()
""",
        },
    ),
    "python objects": (
        "Order.save",
        {
            "pay.py": PYTHON["shop/pay.py"].replace("# Order", "# YES").replace("# Base", "# MAYBE"),
            "use.py": """\
from pay import Base, Order, Unrelated, make
default = Order()
class Rush(Order):
    def __init__(self):
        self.spare = Order()
    def go(self, typed: Order, base: Base, other: Unrelated):
        self.save()  # YES
        self.spare.save()  # YES
        typed.save()  # YES
        base.save()  # MAYBE
        other.save()
        made = Order(
            1,
        )
        made.save()  # YES
        make().save()  # YES
        default.save()  # YES
        changed = Order().thing()
        changed.save()  # MAYBE
""",
        },
    ),
    "python constructor": (
        "Base.__init__",
        {**PYTHON, "a.py": "from shop import Order, Unrelated\nOrder()  # YES\nUnrelated()\n"},
    ),
    "typescript": (
        "src/pay/card.ts:charge",
        {
            "src/pay/card.ts": "export default function charge() {}\nexport { charge, charge as take }\n",
            "src/pay/index.ts": "export * from './card'\n",
            "src/other.js": "function charge() {}\ncharge()\n",
            "src/a.tsx": """\
import bill from './pay/card.js'
import * as pay from '@/pay'
import { charge } from './pay'
function f(x) {
  bill() // YES
  pay.charge() // YES
  charge() // YES
  pay.take() // YES
  x?.charge() // MAYBE
}
function g() {
  const charge = pick()
  charge() // MAYBE
}
""",
            "src/b.cjs": "const { charge } = require('./pay/card')\ncharge() // YES\n",
        },
    ),
    "typescript classes": (
        "Base.save",
        {
            "base.ts": "export class Base {\n  save() {}\n}\nexport class Other {\n  save() {}\n}\n",
            "a.ts": """\
import { Base, Other } from './base'
class Order extends Base {
  private spare: Base
  go(other: Other) {
    this.save() // YES
    super.save() // YES
    this.spare.save() // YES
    const made = new Base()
    made.save() // YES
    other.save()
  }
}
""",
        },
    ),
    "python variables of several types": (
        "Base.save",
        {
            "shop/a.py": """\
from .pay import Base, Unrelated
class Holder:
    def __init__(self, given):
        self.swapped = Unrelated()
        self.late = None
        self.given = given
    def swap(self):
        self.swapped = Base()
        self.late = Base()
        self.given = Base()
    def use(self, either: Unrelated | Base, optional: Base | None):
        self.swapped.save()  # MAYBE
        self.late.save()  # YES
        self.given.save()  # MAYBE
        either.save()  # MAYBE
        optional.save()  # YES
def matched(thing):
    made = Base()
    match thing:
        case [made]:
            made.save()  # MAYBE
""",
            "shop/pay.py": "class Base:\n def save(self): pass\nclass Unrelated:\n def save(self): pass\n",
        },
    ),
    "typescript unnamed functions": (
        "Base.save",
        {
            "base.ts": """\
export class Base {
  save() {}
  wrap() {
    return {
      go() {
        this.save() // MAYBE
      },
    }
  }
}
export class Other {
  save() {}
}
""",
            "a.test.ts": """\
import { Base, Other } from './base'
const shared = new Base()
function unpacked(all) {
  const {
    first,
    shared,
  } = all
  shared.save() // MAYBE
}
function typed(given: Base) {
  given.save() // YES
}
describe('a', () => {
  let late
  beforeEach(() => {
    late = new Base()
  })
  it('b', () => {
    const made = new Base()
    made.save() // YES
    late.save() // YES
  })
  it('c', () => {
    const made = new Other()
    made.save()
  })
  it('d', ({ made, shared }) => {
    made.save() // MAYBE
    shared.save() // MAYBE
  })
})
""",
        },
    ),
    "go": (
        "Set.Add",
        {
            "go.mod": "module example.com/shop\n",
            "set/set.go": "package set\ntype Set struct{}\nfunc New() *Set { return nil }\n",
            "set/add.go": "package set\nfunc (s *Set) Add() {}\nfunc (s *Set) Two() {\n\ts.Add() // YES\n}\n",
            "main.go": """\
package main
import "example.com/shop/set"
type Bag struct {
\titems *set.Set
}
func (b Bag) Add() {}
func run(given *set.Set, b Bag) {
\tgiven.Add() // YES
\tmade := set.New()
\tmade.Add() // YES
\tb.items.Add() // YES
\tb.Add()
\tunknown.Add() // MAYBE
}
""",
        },
    ),
    "rust": (
        "Set.add",
        {
            "Cargo.toml": '[package]\nname = "my-shop"\n',
            "src/lib.rs": "pub mod set;\nfn f() {\n    set::Set::add(); // YES\n}\n",
            "src/set.rs": """\
pub struct Set;
impl Set {
    pub fn new() -> Self { Set }
    pub fn add(&self) {}
    fn two(&self) {
        self.add(); // YES
    }
}
""",
            "src/bag.rs": """\
use crate::set::Set;
struct Bag;
impl Bag { fn add(&self) {} }
fn run(given: &mut Set, bag: Bag) {
    given.add(); // YES
    let made = Set::new();
    made.add(); // YES
    bag.add();
}
""",
            "tests/t.rs": "use my_shop::set::Set;\nfn t() {\n    Set::add(); // YES\n}\n",
        },
    ),
    "java and kotlin": (
        "src/a/Base.java:Base.save",
        {
            "src/a/Base.java": "package a;\npublic class Base {\n  public void save() {}\n}\n",
            "src/c/Base.java": "package c;\nclass Base {\n  void save() {\n    save();\n  }\n}\n",
            "src/b/Order.java": """\
package b;
import a.Base;
class Order extends Base {
  private Base spare;
  void go(Base given, c.Base other) {
    save(); // YES
    spare.save(); // YES
    given.save(); // YES
    Base made = pick();
    made.save(); // YES
    other.save();
    pick().save(); // MAYBE
  }
}
""",
            "src/b/use.kt": "package b\nimport a.*\nfun go(given: Base) {\n  given.save() // YES\n}\n",
        },
    ),
    "java constructor": (
        "Base.Base",
        {
            "Base.java": "class Base {\n  Base() {}\n}\n",
            "A.java": "class A {\n  Base b = new Base(); // YES\n}\n",
        },
    ),
    "csharp": (
        "Base.Save",
        {
            "Base.cs": "namespace A;\npublic partial class Base {\n  public void Save() {}\n}\n",
            "More.cs": "namespace A;\npartial class Base {\n  void Two() {\n    Save(); // YES\n  }\n}\n",
            "Order.cs": """\
using A;
namespace B;
class Other { public void Save() {} }
class Order : Base {
  void Go(Other other) {
    base.Save(); // YES
    var made = new Base();
    made.Save(); // YES
    other.Save();
  }
}
""",
        },
    ),
    "c": (
        "pay.c:charge",
        {
            "pay.h": "int charge(void);\n",
            "pay.c": "int charge(void) { return 0; }\n",
            "own.c": "static int charge(void) { return 1; }\nint f(void) { return charge(); }\n",
            "main.c": '#include "pay.h"\nint f() {\n  charge(); // YES\n  ops->charge(); // MAYBE\n}\n',
        },
    ),
    "cpp": (
        "base.cpp:Base::save",
        {
            "base.h": "namespace n {\nclass Base {\n public:\n  void save();\n  void two();\n};\n}\n",
            "base.cpp": "void Base::save() {}\nvoid Base::two() {\n  save(); // YES\n}\n",
            "main.cpp": """\
struct Other { void save() {} };
void go(n::Base *given, Other &other) {
  given->save(); // YES
  other.save();
}
""",
        },
    ),
    "php": (
        "Base.save",
        {
            "Base.php": "<?php\nnamespace App\\Models;\nclass Base {\n  function save() {}\n}\n",
            "Order.php": """\
<?php
namespace App;
use App\\Models\\Base;
class Other { function save() {} }
class Order extends Base {
  function go(Base $given, Other $other, $any) {
    $this->save(); // YES
    parent::save(); // YES
    $given->save(); // YES
    $other->save();
    $any->save(); // MAYBE
  }
}
""",
        },
    ),
    "ruby": (
        "Base.save",
        {
            "base.rb": "module Shop\n  class Base\n    def save; end\n  end\nend\n",
            "order.rb": """\
module Shop
  class Order < Base
    def go(any)
      save # YES
      made = Shop::Base.new
      made.save # YES
      any.save # MAYBE
    end
  end
  class Other
    def save
      save
    end
  end
end
""",
        },
    ),
    "swift": (
        "Base.save",
        {
            "Base.swift": "class Base {\n  func save() {}\n}\nclass Other {\n  func save() {}\n}\n",
            "More.swift": """\
extension Base {
  func go(other: Other) {
    save() // YES
    let made = Base()
    made.save() // YES
    other.save()
  }
}
""",
        },
    ),
    "scala": (
        "Pay.charge",
        {
            "Pay.scala": "package a\nobject Pay {\n  def charge() = 1\n}\n",
            "Use.scala": "package b\nimport a.Pay\nobject Use {\n  def go() = Pay.charge() // YES\n}\n",
        },
    ),
    "dart": (
        "lib/pay.dart:charge",
        {
            "pubspec.yaml": "name: shop\n",
            "lib/pay.dart": "void charge() {}\n",
            "lib/a.dart": "import 'pay.dart';\nvoid f() {\n  charge(); // YES\n}\n",
            "test/b.dart": "import 'package:shop/pay.dart' as p;\nvoid f() {\n  p.charge(); // YES\n}\n",
        },
    ),
    "zig": (
        "charge",
        {
            "pay.zig": "pub fn charge() void {}\n",
            "a.zig": 'const pay = @import("pay.zig");\nfn f() void {\n    pay.charge(); // YES\n}\n',
        },
    ),
    "lua": (
        "charge",
        {
            "shop/pay.lua": "local M = {}\nfunction M.charge() end\nreturn M\n",
            "a.lua": 'local pay = require("shop.pay")\npay.charge() -- YES\n',
        },
    ),
    "elixir": (
        "charge",
        {
            "pay.ex": "defmodule Shop.Pay do\n  def charge, do: 1\n  def two, do: charge() # YES\nend\n",
            "a.ex": """\
defmodule A do
  alias Shop.Pay
  def f do
    Pay.charge() # YES
    Shop.Pay.charge() # YES
  end
end
""",
        },
    ),
    "haskell": (
        "charge",
        {
            "src/Shop/Pay.hs": "module Shop.Pay where\ncharge x = x\n",
            "src/A.hs": "module A where\nimport Shop.Pay\nf y = charge y -- YES\n",
        },
    ),
    "bash": ("charge", {"lib.sh": "charge() { :; }\n", "run.sh": "source lib.sh\ncharge 1 # YES\n"}),
}


@pytest.mark.parametrize("name", PROJECTS)
def test_callers_are_resolved(aidex, project, name):
    target, files = PROJECTS[name]
    write(project, files)
    expected = {
        (path, number): mark[1] == "YES"
        for path, text in files.items()
        for number, line in enumerate(text.split("\n"), 1)
        if (mark := re.search("(YES|MAYBE)$", line))
    }
    found = aidex("callers", target, status=None)
    assert {(each["path"], each["line"]): each["certain"] for each in found.records} == expected, found.stderr
    assert found.column("certain") == sorted(found.column("certain"), reverse=True)


CHAIN = """\
def leaf(): pass
def middle():
    leaf()
    thing.rare()
def top(): middle()
def ping(): pong(); top()
def pong(): ping(); pong()
class Box:
    def __init__(self): leaf()
    def rare(self): pass
def pack(): Box()
"""


def rows(result):
    return [(each.get("symbol"), each["depth"], each["certain"]) for each in result.records]


def test_depth_follows_chains_and_cycles_end(aidex, project):
    write(project, {"a.py": CHAIN})
    assert rows(aidex("callers", "leaf")) == [("middle", 1, True), ("Box.__init__", 1, True)]
    assert sorted(rows(aidex("callers", "leaf", "--depth", "1000000")), key=lambda row: row[1])[2:] == [
        *(("pack", 2, True), ("top", 2, True), ("ping", 3, True), ("pong", 4, True)),
    ]
    assert rows(aidex("callers", "Box.rare", "--depth", "2")) == [("middle", 1, False), ("top", 2, False)]
    assert rows(aidex("callees", "ping", "--depth", "1000000")) == [
        *(("pong", 1, True), ("top", 1, True), ("ping", 2, True), ("middle", 2, True), ("leaf", 3, True)),
        ("Box.rare", 3, False),
    ]
    assert rows(aidex("callees", "pack", "--depth", "2")) == [("Box", 1, True), ("leaf", 2, True)]


def test_cycles_of_imports_and_supertypes_end(aidex, project):
    write(
        project,
        {
            "a.py": "from b import *\nfrom b import f\nclass A(B):\n def m(self): self.f(); f()\nx = x.f()\n",
            "b.py": "from a import *\nfrom a import f\nclass B(A): pass\n",
            "c.py": "def f(): pass\nclass C0: pass\n"
            + "".join(f"class C{n + 1}(C{n}): pass\n" for n in range(2000))
            + "C2000().f()\n",
        },
    )
    assert aidex("callers", "f").column("certain") == [False] * 3


def test_a_bare_name_lists_every_call_of_it(aidex, project):
    write(project, {"a.py": "import os\ndef open(): pass\nos.open()\nopen()\nprint('open()')\n"})
    found = aidex("callers", "open").records
    assert [(each["line"], each["certain"]) for each in found] == [(4, True), (3, False)]
    assert aidex("callers", "print").record["text"] == "print('open()')"


def test_a_limit_bounds_the_work_on_a_common_name(aidex, project):
    write(
        project, {"a.py": "def get(): pass\n", "b.py": "x.get()\n" * 2000, "z.py": "from a import *\nget()\n"}
    )
    assert aidex("callers", "get").records[0]["path"] == "z.py"
    cut = aidex("callers", "get", "--limit", "3")
    assert cut.column("path") == ["b.py"] * 3
    assert "too common" in cut.warnings[0]


def test_unknown_targets(aidex, project):
    write(project, {"a.py": CHAIN})
    assert "Did you mean middle" in aidex("callers", "midle", status=1).warnings[0]
    assert "Box.leaf is not defined" in aidex("callees", "Box.leaf", status=1).warnings[0]
    assert "does not exist" in aidex("callers", "b.py:3", status=2).error
    assert "--depth" in aidex("callers", "leaf", "--depth", "0", status=2).error


def test_pipes_and_mcp(aidex, project, mcp):
    write(project, {"a.py": CHAIN})
    piped = aidex("callers", "-", stdin=aidex("query", "middle", "--role", "def").stdout)
    assert piped.records == mcp("callers", symbol="middle")
    assert mcp("callees", symbol="top")[0]["symbol"] == "middle"


def test_a_very_long_function(aidex, project):
    write(project, {"a.py": "class A:\n    def m(self): pass\ndef f(a: A):\n" + "    a.m()\n" * 20_000})
    assert aidex("callers", "m", "--fields", "certain").column("certain") == [True] * 20_000


def test_a_go_method_call_is_not_a_call_of_a_function(aidex, project):
    write(
        project,
        {
            "go.mod": "module example.com/shop\n",
            "cmd/run.go": "package shopcmd\nfunc Run() {}\n",
            "cmd/run_test.go": 'package shopcmd\nfunc TestIt(t *testing.T) {\n\tt.Run("")\n}\n',
            "main.go": 'package main\nimport "example.com/shop/cmd"\nfunc main() {\n\tshopcmd.Run()\n}\n',
        },
    )
    assert aidex("callers", "cmd/run.go:Run").column("path") == ["main.go"]
    assert aidex("callees", "main").column("symbol") == ["Run"]
    aidex("callees", "TestIt", status=1)


def test_likely_callers_come_first_and_files_can_be_chosen(aidex, project):
    write(
        project,
        {
            "a.py": "def stranger(it):\n    it.swipe()\n",
            "b.py": "from pay import Card\ndef friend(make):\n    make(Card).swipe()\n",
            "pay.py": "class Card:\n    def swipe(self): pass\n",
            "tests/fake.py": "class Fake:\n    def swipe(self): pass\n",
            "tests/test_b.py": "import b\ndef test_it():\n    b.friend(None)\n",
        },
    )
    assert aidex("callers", "Card.swipe", "--format", "text").stdout.splitlines() == [
        "b.py:3:friend: make(Card).swipe()  (uncertain)",
        "a.py:2:stranger: it.swipe()  (uncertain)",
    ]
    assert aidex("callers", "Card.swipe", "--file", "!b.py").column("symbol") == ["stranger"]
    assert aidex("callers", "Card.swipe", "--file", "tests", "--depth", "2").column("symbol") == ["test_it"]
    assert aidex("callees", "stranger").column("symbol") == ["Card.swipe"]
