import pytest

SOURCE = """\
using System.Linq;
using static System.Math;
using Json = System.Text.Json;

namespace Shop.Billing;

public record Receipt(int Cents) : Paper(Cents), IComparable<Receipt>;
record struct Point(int X);

/// <summary>
/// Charges customers.
/// </summary>
[Service("catalog")]
public class Orders<T>(IStore store) : Core.Service where T : new()
{
    const int Limit = 3;
    [Inject] int first, second;
    public event Handler Paid;
    protected int Count { get; set; } = 1;
    public Orders() : this(null) { }
    ~Orders() { }
    public int this[int index] => index;
    public static Orders operator +(Orders a) => a;
    public static implicit operator int(Orders a) => 1;

    public static async Task<bool> Charge(int amount)
    {
        var local = new Core.Timer<int>();
        bool Attempt() => store?.Save(amount);
        return await Policy.Retry<bool>(Attempt);
    }

    delegate void Handler();
    enum State { Open }
}

interface IStore { void Save(int amount); }
"""


@pytest.fixture
def csharp(parse):
    return parse("Orders.cs", SOURCE)


def test_definitions(csharp):
    assert csharp.kinds == {
        "Shop.Billing": "namespace",
        "Receipt": "class",
        "Receipt.Cents": "field",
        "Point": "struct",
        "Point.X": "field",
        "Orders": "class",
        "Orders.Limit": "constant",
        "Orders.first": "field",
        "Orders.second": "field",
        "Orders.Paid": "field",
        "Orders.Count": "field",
        "Orders.Orders": "method",
        "Orders.~Orders": "method",
        "Orders.this": "method",
        "Orders.operator +": "method",
        "Orders.operator int": "method",
        "Orders.Charge": "method",
        "Orders.Charge.Attempt": "function",
        "Orders.Handler": "type",
        "Orders.State": "enum",
        "Orders.State.Open": "constant",
        "IStore": "interface",
        "IStore.Save": "method",
    }


def test_details(csharp):
    orders, charge = csharp["Orders"], csharp["Orders.Charge"]
    assert orders.signature == "public class Orders<T>(IStore store) : Core.Service where T : new()"
    assert (orders.doc, orders.bases, orders.line) == ("Charges customers.", "Core.Service", 14)
    assert csharp["Receipt"].bases == "Paper,IComparable"
    assert charge.signature == "public static async Task<bool> Charge(int amount)"
    assert charge.static
    assert charge.asynchronous
    seen = [csharp[name].visibility for name in ("Point", "Orders.first", "Orders.Count", "IStore.Save")]
    assert seen == ["internal", "private", "protected", "public"]


def test_an_attribute_beside_one_member_does_not_lead_the_next(csharp):
    assert csharp["Orders.Paid"].start_line == 18


def test_uses(csharp):
    assert csharp.roles("Timer") == csharp.roles("Retry") == {"call"}
    assert csharp.lines("Save", "call") == [29]
    assert csharp.roles("Linq") == {"import"}
    assert csharp.roles("catalog") == set()
    assert csharp.imports == [
        ("System.Linq", None, None),
        ("System.Math", None, None),
        ("System.Text.Json", None, "Json"),
    ]


def test_a_condition_is_no_part_of_a_signature_nor_a_licence_a_doc(parse):
    source = "// Copyright Shop\nclass A {\n#if DEBUG\n  [Obsolete]\n#endif\n  public int Total => 1;\n}\n"
    found = parse("a.cs", source)
    assert (found["A.Total"].signature, found["A"].doc) == ("public int Total", None)
