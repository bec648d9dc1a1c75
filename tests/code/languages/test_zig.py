import pytest

SOURCE = """\
const std = @import("std");
const Item = @import("stock.zig").Good;

/// Charges customers.
pub const Orders = struct {
    count: u32 = 0,
    const limit = 3;

    pub fn charge(self: *Orders, amount: u32) !void {
        const local = retry(amount);
        std.debug.print("catalog", .{local});
    }
};

const State = enum(u8) { open, paid = 2 };
const Price = union(enum) { cents: u32 };
const Failure = error{Declined};
var total: u32 = 0;

fn List(comptime T: type) type {
    return struct {
        items: []T,
        fn clear() void {}
    };
}

test "charges once" {}
"""


@pytest.fixture
def zig(parse):
    return parse("orders.zig", SOURCE)


def test_definitions(zig):
    assert zig.kinds == {
        "Orders": "struct",
        "Orders.count": "field",
        "Orders.limit": "constant",
        "Orders.charge": "method",
        "State": "enum",
        "State.open": "constant",
        "State.paid": "constant",
        "Price": "struct",
        "Price.cents": "field",
        "Failure": "enum",
        "Failure.Declined": "constant",
        "total": "variable",
        "List": "function",
        "List.items": "field",
        "List.clear": "method",
        "charges once": "function",
    }


def test_details(zig):
    assert (zig["Orders"].signature, zig["Orders"].doc) == ("pub const Orders = struct", "Charges customers.")
    assert zig["Orders.charge"].signature == "pub fn charge(self: *Orders, amount: u32) !void"
    assert (zig["Orders.charge"].visibility, zig["List"].visibility) == ("public", "private")


def test_uses(zig):
    assert zig.roles("retry") == zig.roles("print") == {"call"}
    assert zig.roles("debug") == {"ref"}
    assert zig.roles("catalog") == set()
    assert zig.imports == [("std", None, "std"), ("stock.zig", "Good", "Item")]
