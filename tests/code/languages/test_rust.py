import pytest

SOURCE = """\
use std::io;
use crate::core::{retry as again, log, net::{Socket, tls::Stream}, stock::*};
extern crate serde as wire;

pub const LIMIT: usize = 3;
type Amount = u64;

/// Charges customers.
#[derive(Debug)]
pub struct Orders<T> {
    pub(crate) table: T,
    seen: u8,
}

pub enum State { Open, Paid { at: u64 } }

pub trait Store: Send + io::Read {
    type Key;
    fn get(&self) -> u8;
}

impl<T> Orders<T> {
    pub fn new() -> Self { Orders { table: T::default(), seen: 0 } }

    /// Takes the money.
    #[inline]
    pub async fn charge(&mut self, amount: Amount) -> bool {
        fn attempt() {}
        assert_eq!(amount, (total(1), self.fee()), "catalog");
        again(attempt).send::<u8>().await
    }
}

impl<'a, T> Store for &'a Orders<T> {
    fn get(&self) -> u8 { log() }
}

impl Store for other::Shelf {
    fn get(&self) -> u8 { 0 }
}

macro_rules! shout { ($x:expr) => { $x } }

mod tests {
    fn works() {}
}
"""


@pytest.fixture
def rust(parse):
    return parse("orders.rs", SOURCE)


def test_definitions(rust):
    assert rust.kinds == {
        "LIMIT": "constant",
        "Amount": "type",
        "Orders": "struct",
        "Orders.table": "field",
        "Orders.seen": "field",
        "State": "enum",
        "State.Open": "constant",
        "State.Paid": "constant",
        "State.Paid.at": "field",
        "Store": "interface",
        "Store.Key": "type",
        "Store.get": "method",
        "Orders.new": "method",
        "Orders.charge": "method",
        "Orders.charge.attempt": "function",
        "Orders.get": "method",
        "Shelf.get": "method",
        "shout": "macro",
        "tests": "module",
        "tests.works": "function",
    }


def test_a_method(rust):
    charge = rust["Orders.charge"]
    assert charge.signature == "pub async fn charge(&mut self, amount: Amount) -> bool"
    assert (charge.start_line, charge.line, charge.end_line, charge.doc) == (25, 27, 31, "Takes the money.")
    assert (charge.asynchronous, charge.static, rust["Orders.new"].static) == (True, False, True)


def test_visibility(rust):
    names = ["Orders", "Orders.table", "Orders.seen", "Orders.get", "Store.get", "State.Open", "Amount"]
    expected = ["public", "internal", "private", "public", "public", "public", "private"]
    assert [rust[name].visibility for name in names] == expected


def test_supertypes_include_the_traits_that_the_file_implements(rust):
    assert (rust["Store"].bases, rust["Orders"].bases) == ("Send,io.Read", "Store")


def test_roles(rust):
    assert rust.roles("log") == {"import", "call"}
    assert all(rust.roles(name) == {"call"} for name in ("send", "default", "assert_eq", "total", "fee"))
    assert rust.roles("amount") == {"ref"}
    assert rust.roles("catalog") == set()
    assert "Charges customers." in rust.comments


def test_imports(rust):
    assert rust.imports == [
        ("std", "io", None),
        ("crate::core", "retry", "again"),
        ("crate::core", "log", None),
        ("crate::core::net", "Socket", None),
        ("crate::core::net::tls", "Stream", None),
        ("crate::core::stock", "*", None),
        ("serde", None, "wire"),
    ]


def test_items_inside_a_macro(parse):
    wrapped = parse("a.rs", "pin_project! {\n    /// Waits.\n    pub struct Delay { #[pin] at: u64 }\n}\n")
    assert wrapped.kinds == {"Delay": "struct", "Delay.at": "field"}
    assert (wrapped["Delay"].doc, wrapped.roles("pin_project")) == ("Waits.", {"call"})
