import pytest

SOURCE = """\
require "json"
require_relative "../core"

module Shop
  # Charges customers.
  class Billing::Orders < Core::Service
    include Comparable
    LIMIT = 3
    Line = Struct.new(:sku) do
      def total; end
    end
    attr_reader :table, :size

    def initialize(table)
      @table = table
      @seen ||= Set.new
    end

    # Takes the money.
    def self.charge(amount, currency: "EUR")
      fee = rate
      log("#{amount} catalog", fee).each(&:deliver)
    end

    def paid? = fee
    def size=(value); end
    alias settled? paid?
    protected def compare; end

    class << self
      def build; end
    end

    private

    def forget; end
  end
end

def helper; end
"""


@pytest.fixture
def ruby(parse):
    return parse("orders.rb", SOURCE)


ORDERS = "Shop.Billing.Orders"


def test_definitions(ruby):
    methods = "Line.total table size initialize charge paid? size= settled? compare build forget"
    assert ruby.kinds == {
        "Shop": "module",
        ORDERS: "class",
        f"{ORDERS}.LIMIT": "constant",
        f"{ORDERS}.Line": "class",
        f"{ORDERS}.seen": "field",
        **{f"{ORDERS}.{name}": "method" for name in methods.split()},
        "helper": "function",
    }


def test_a_class(ruby):
    orders = ruby[ORDERS]
    assert orders.signature == "class Billing::Orders < Core::Service"
    assert (orders.doc, orders.bases) == ("Charges customers.", "Core.Service,Comparable")


def test_class_methods(ruby):
    charge = ruby[f"{ORDERS}.charge"]
    assert (charge.signature, charge.doc) == ('def self.charge(amount, currency: "EUR")', "Takes the money.")
    assert {each.name for each in ruby.definitions if each.static} == {"charge", "build"}


def test_visibility(ruby):
    names = ["paid?", "compare", "build", "forget"]
    assert [ruby[f"{ORDERS}.{name}"].visibility for name in names] == [
        "public",
        "protected",
        "public",
        "private",
    ]


def test_a_bare_word_is_a_call_unless_it_is_a_local_variable(ruby):
    assert ruby.roles("rate") == {"call"}
    assert (ruby.lines("fee", "ref"), ruby.lines("fee", "call")) == ([21, 22], [25])
    assert ruby.roles("amount") == {"ref"}


def test_roles_and_imports(ruby):
    assert ruby.roles("log") == ruby.roles("deliver") == ruby.roles("Set") == {"call"}
    assert ruby.roles("catalog") == set()
    assert ruby.imports == [("json", None, None), ("../core", None, None)]


def test_files_without_an_ending(parse):
    assert parse("Rakefile", "def build; end").kinds == {"build": "function"}


def test_visibility_may_be_set_by_name_afterwards(parse):
    source = "class A\n  def a; end\n  def b; end\n  def c; end\n  private :a, :b\nend\n"
    found = parse("a.rb", source + "class B\n  def a; end\nend\n")
    hidden = [each.symbol for each in found.definitions if each.visibility == "private"]
    assert hidden == ["A.a", "A.b"]
