import pytest

SOURCE = """\
package orders

import (
	"net/http"
	db "example.com/store"
)

const (
	// Open is the first state.
	Open = iota
	paid, Sent = 1, 2
)

var limit, _ int
var Now = func() int { local := 1; return local }

// Set holds each value once.
type Set[T comparable] struct {
	*Base
	db.Table
	Size, seen int
}

type (
	Store interface {
		http.Handler
		Get(key string) error
	}
	Amount int
	Alias  = Amount
)

// Add puts a value in.
func (s *Set[T]) Add(value T) (bool, error) {
	var hidden = "catalog"
	db.Open(Convert[int](value), Row{Name: hidden})
	return true, nil
}

func (Amount) text() string { return "" }

func New() {}
"""


@pytest.fixture
def go(parse):
    return parse("orders.go", SOURCE)


def test_definitions(go):
    assert go.kinds == {
        "orders": "namespace",
        "Open": "constant",
        "paid": "constant",
        "Sent": "constant",
        "limit": "variable",
        "Now": "function",
        "Set": "struct",
        "Set.Size": "field",
        "Set.seen": "field",
        "Store": "interface",
        "Store.Get": "method",
        "Amount": "type",
        "Alias": "type",
        "Set.Add": "method",
        "Amount.text": "method",
        "New": "function",
    }


def test_signatures_and_docs(go):
    add, holder = go["Set.Add"], go["Set"]
    assert (add.signature, add.doc) == ("func (s *Set[T]) Add(value T) (bool, error)", "Add puts a value in.")
    assert (holder.signature, holder.doc) == ("type Set[T comparable] struct", "Set holds each value once.")
    assert (go["Open"].signature, go["Open"].doc) == ("Open = iota", "Open is the first state.")


def test_embedded_types_are_supertypes(go):
    assert (go["Set"].bases, go["Store"].bases) == ("Base,db.Table", "http.Handler")


def test_visibility_follows_the_name(go):
    private = {each.symbol for each in go.definitions if each.visibility == "private"}
    assert private == {"paid", "limit", "Set.seen", "Amount.text"}


def test_roles_and_imports(go):
    assert go.roles("Open") == {"def", "call"}
    assert go.roles("Convert") == go.roles("Row") == {"call"}
    assert go.roles("db") == {"import", "ref"}
    assert go.roles("catalog") == set()
    assert go.imports == [("net/http", None, None), ("example.com/store", None, "db")]
