import pytest

SOURCE = """\
local core = require("shop.core")
local join = require "path".join
local Orders, LIMIT = {}, 3
Orders.table = "catalog"

--- Takes the money.
-- @param amount number
function Orders:charge(amount)
  local fee = core.rate(amount)
  return self:send(fee)
end

function Orders.new() end
Orders.list = function(all) return all end

--[[
Adds up.
]]
local function total() end
local shout = function() end
Orders.ready = Orders.ready or function() end
handlers = { open = function() end, size = 1 }
"""


@pytest.fixture
def lua(parse):
    return parse("orders.lua", SOURCE)


def test_definitions(lua):
    assert lua.kinds == {
        "Orders": "variable",
        "LIMIT": "constant",
        "Orders.table": "field",
        "Orders.charge": "method",
        "Orders.new": "method",
        "Orders.list": "method",
        "Orders.ready": "method",
        "total": "function",
        "shout": "function",
        "handlers": "variable",
        "handlers.open": "method",
    }


def test_functions(lua):
    charge, total = lua["Orders.charge"], lua["total"]
    assert (charge.signature, charge.doc) == ("function Orders:charge(amount)", "Takes the money.")
    assert (charge.static, lua["Orders.new"].static) == (False, True)
    assert (total.signature, total.doc, total.visibility) == ("local function total()", "Adds up.", "private")
    assert lua["Orders.list"].signature == "Orders.list = function(all)"
    assert lua["shout"].signature == "local shout = function()"


def test_roles_and_imports(lua):
    assert lua.roles("rate") == lua.roles("send") == {"call"}
    assert (lua.roles("core"), lua.roles("catalog")) == ({"import", "ref"}, set())
    assert lua.imports == [("shop.core", None, "core"), ("path", "join", "join")]
