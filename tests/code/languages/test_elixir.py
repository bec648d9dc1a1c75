import pytest

SOURCE = '''\
defmodule Shop.Orders do
  @moduledoc """
  Charges customers.
  """
  use GenServer
  @behaviour Shop.Store
  alias Shop.Core.Log
  alias Shop.{Cart, Stock}
  alias Shop.Retry, as: Again
  import Enum, only: [sum: 1]

  @limit 3
  @type t :: %__MODULE__{}
  @callback fetch(term) :: term
  defstruct [:table, size: 0]

  @doc """
  Takes the money from the catalog.
  """
  @spec charge(integer) :: boolean
  def charge(amount) when amount > @limit do
    fee = amount |> rate |> Log.write()
    if fee, do: map(fee, &round/1)
  end

  defp rate(amount), do: amount
  defmacro shout(text), do: text
end

defprotocol Priced do
  def price(item)
end

defimpl Priced, for: Shop.Orders do
  def price(_), do: 0
end
'''


@pytest.fixture
def elixir(parse):
    return parse("orders.ex", SOURCE)


def test_definitions(elixir):
    assert elixir.kinds == {
        "Shop.Orders": "module",
        "Shop.Orders.limit": "constant",
        "Shop.Orders.t": "type",
        "Shop.Orders.fetch": "function",
        "Shop.Orders.table": "field",
        "Shop.Orders.size": "field",
        "Shop.Orders.charge": "function",
        "Shop.Orders.rate": "function",
        "Shop.Orders.shout": "macro",
        "Priced": "interface",
        "Priced.price": "method",
        "Shop.Orders.price": "method",
    }


def test_a_module(elixir):
    orders = elixir["Shop.Orders"]
    assert (orders.name, orders.signature) == ("Orders", "defmodule Shop.Orders")
    assert (orders.doc, orders.bases) == ("Charges customers.", "GenServer,Shop.Store")


def test_functions(elixir):
    charge, rate = elixir["Shop.Orders.charge"], elixir["Shop.Orders.rate"]
    assert charge.signature == "def charge(amount) when amount > @limit"
    assert (charge.start_line, charge.line, charge.doc) == (17, 21, "Takes the money from the catalog.")
    assert (rate.signature, rate.visibility, charge.visibility) == ("defp rate(amount)", "private", "public")


def test_roles(elixir):
    assert elixir.roles("write") == elixir.roles("round") == {"call"}
    assert (elixir.roles("rate"), elixir.roles("charge")) == ({"def", "call"}, {"def", "ref"})
    assert elixir.roles("Log") == {"import", "ref"}
    assert "call" not in elixir.roles("def") | elixir.roles("if") | elixir.roles("spec")
    assert elixir.roles("catalog") == set()


def test_imports(elixir):
    assert elixir.imports == [
        ("GenServer", None, None),
        ("Shop.Core", "Log", None),
        ("Shop", "Cart", None),
        ("Shop", "Stock", None),
        ("Shop", "Retry", "Again"),
        ("Enum", "sum", None),
    ]
