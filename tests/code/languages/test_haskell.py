import pytest

SOURCE = """\
module Shop.Orders (charge) where

import qualified Data.Map as Map
import Data.List (sort, NonEmpty(..))
import Prelude hiding (log)

-- | Takes the money.
charge :: Int -> Bool
charge 0 = False
charge amount = send $ attempt amount `over` Map.size limit
  where
    fee = "catalog"
    attempt x = x

limit = 3
a <+> b = a

-- | What was bought.
data Order = Empty | Order { total, count :: Int } deriving (Eq)
newtype Id = Id Int
type Amount = Int

class Eq a => Priced a where
  price :: a -> Amount

instance Priced Order where
  price order = total order

pattern Single a b = Order a b
"""


@pytest.fixture
def haskell(parse):
    return parse("Orders.hs", SOURCE)


def test_definitions(haskell):
    assert haskell.kinds == {
        "Shop.Orders": "namespace",
        "charge": "function",
        "charge.attempt": "function",
        "limit": "function",
        "<+>": "function",
        "Order": "type",
        "Order.Empty": "constant",
        "Order.Order": "constant",
        "Order.total": "field",
        "Order.count": "field",
        "Id": "type",
        "Id.Id": "constant",
        "Amount": "type",
        "Priced": "interface",
        "Priced.price": "method",
        "Order.price": "method",
        "Single": "function",
    }


def test_a_signature_and_its_equations_are_one_definition(haskell):
    (charge,) = (each for each in haskell.definitions if each.symbol == "charge")
    assert (charge.signature, charge.doc) == ("charge :: Int -> Bool", "Takes the money.")
    assert (charge.start_line, charge.line, charge.end_line) == (7, 8, 13)


def test_types(haskell):
    assert (haskell["Order"].doc, haskell["Order"].bases) == ("What was bought.", "Eq,Priced")
    assert (haskell["Priced"].signature, haskell["Priced"].bases) == ("class Eq a => Priced a", "Eq")


def test_roles_and_imports(haskell):
    assert all(haskell.roles(name) == {"call"} for name in ("send", "over", "size"))
    assert haskell.roles("catalog") == set()
    assert haskell.imports == [
        ("Data.Map", None, "Map"),
        ("Data.List", "sort", None),
        ("Data.List", "NonEmpty", None),
        ("Prelude", None, None),
    ]
