import pytest

SOURCE = """\
import main, { retry as again, log } from "./core.js";
import * as tools from "tools";
import "./styles.css";
export { default as Cart, total } from "./cart";
export * from "./stock";
const path = require("path"), { join, sep: slash } = require("node:path");
var Emitter = require("events").EventEmitter;

export const LIMIT = 3;
let first = 1, [second] = pair;

/**
 * Charges customers.
 * @param amount
 */
export const charge = async (amount, done = () => {}) => {
  const local = `${amount} catalog`;
  function attempt() { return log(local); }
  return again(attempt).send(new tools.Receipt());
};

export default class Orders extends tools.Service {
  static table = "orders";
  #seen = new Set();
  onClick = () => {};

  constructor() {
    this.count = 0;
    this.list = this.list.bind(this);
  }

  // Every order.
  @cached
  static async *list() {}
  #forget() { this.#forget(); }
}

function* numbers() {}
const café = function () {};
const handlers = { open() {}, close: () => {}, plain: 1, nested: { deep() {} } };
items.forEach((item) => { const hidden = item; });
"""

COMMONJS = """\
function View() { this.render = function () {}; }
View.prototype.lookup = function lookup(name) {};
View.prototype.root = "/";
Cache.prototype = { clear: function () {} };
exports.compile = function (text) {};
module.exports.parse = async () => {};
exports.methods = ["get"];
res.set = res.header = function header(field) {};
module.exports = function query(options) { return function middleware() {}; };
"""


@pytest.fixture
def javascript(parse):
    return parse("orders.js", SOURCE)


def test_definitions(javascript):
    assert javascript.kinds == {
        "LIMIT": "constant",
        "first": "variable",
        "second": "variable",
        "charge": "function",
        "charge.attempt": "function",
        "Orders": "class",
        "Orders.table": "field",
        "Orders.#seen": "field",
        "Orders.onClick": "method",
        "Orders.constructor": "method",
        "Orders.count": "field",
        "Orders.list": "method",
        "Orders.#forget": "method",
        "numbers": "function",
        "café": "function",
        "handlers": "variable",
        "handlers.open": "method",
        "handlers.close": "method",
        "handlers.nested.deep": "method",
    }


def test_functions_made_by_assignment(parse):
    assert parse("view.cjs", COMMONJS).kinds == {
        "View": "function",
        "View.render": "method",
        "View.lookup": "method",
        "View.root": "field",
        "Cache.clear": "method",
        "compile": "function",
        "parse": "function",
        "methods": "variable",
        "res.set": "method",
        "res.header": "method",
        "query": "function",
        "query.middleware": "function",
    }


def test_an_unnamed_commonjs_export(parse):
    assert parse("a.js", "module.exports = function () { var local; };").kinds == {"exports": "function"}


def test_a_doc_comment_may_stand_one_line_away_unless_it_heads_the_file(parse):
    spaced = parse(
        "a.js", "/** Licence. */\n\nfunction a() {}\n\n/**\n * Sends.\n */\n\nres.send = () => {};\n"
    )
    assert [(each.start_line, each.doc) for each in spaced.definitions] == [(3, None), (5, "Sends.")]


def test_an_arrow_function(javascript):
    charge = javascript["charge"]
    assert charge.signature == "export const charge = async (amount, done = () => {}) =>"
    assert (charge.start_line, charge.line, charge.end_line) == (12, 16, 20)
    assert (charge.doc, charge.asynchronous, charge.visibility) == ("Charges customers.", True, "public")


def test_a_class(javascript):
    orders, listing = javascript["Orders"], javascript["Orders.list"]
    assert (orders.signature, orders.bases) == (
        "export default class Orders extends tools.Service",
        "tools.Service",
    )
    assert (listing.signature, listing.doc) == ("static async *list()", "Every order.")
    assert (listing.static, listing.asynchronous, listing.visibility) == (True, True, "public")
    assert javascript["Orders.#seen"].visibility == javascript["Orders.#forget"].visibility == "private"


def test_an_unnamed_default_export(parse):
    assert parse("a.mjs", "export default class { run() {} }").kinds == {
        "default": "class",
        "default.run": "method",
    }
    assert parse("a.mjs", "export default () => {}").kinds == {"default": "function"}


def test_roles(javascript):
    assert javascript.roles("log") == {"import", "call"}
    assert javascript.roles("send") == javascript.roles("Receipt") == javascript.roles("cached") == {"call"}
    assert javascript.roles("join") == {"import"}
    assert javascript.lines("amount", "ref") == [16, 17]
    assert javascript.roles("catalog") == set()
    assert "Every order." in javascript.comments


def test_imports(javascript):
    assert javascript.imports == [
        ("./core.js", "default", "main"),
        ("./core.js", "retry", "again"),
        ("./core.js", "log", None),
        ("tools", None, "tools"),
        ("./styles.css", None, None),
        ("./cart", "default", "Cart"),
        ("./cart", "total", None),
        ("./stock", "*", None),
        ("path", None, "path"),
        ("node:path", "join", None),
        ("node:path", "sep", "slash"),
        ("events", "EventEmitter", "Emitter"),
    ]


def test_rendering_a_component_calls_it(parse):
    page = parse(
        "page.jsx", "const Page = memo(() => <ui.Card title={name}><div><Row /> words</div></ui.Card>);"
    )
    assert page.kinds == {"Page": "function"}
    assert "call" in page.roles("Card") and page.roles("Row") == {"call"}
    assert page.roles("div") == page.roles("name") == {"ref"}
    assert page.roles("words") == set()


def test_a_syntax_error_hides_no_other_definition(parse):
    broken = parse("a.js", "function before() {}\nfunction broken() { x = = 1; }\nclass After { m() {} }\n")
    assert {"before", "After", "After.m"} <= set(broken.kinds)


def test_a_later_export_makes_a_definition_public(parse):
    found = parse(
        "a.js", "function a() {}\nconst b = 1\nclass C {}\nlet d\nexport {a, b}\nexport default C\n"
    )
    assert [each.name for each in found.definitions if each.visibility == "public"] == ["a", "b", "C"]


def test_a_wrapped_function_of_the_same_name_is_one_definition(parse):
    [row] = parse("a.jsx", "/** A row. */\nexport const Row = memo(function Row(p) {\n})\n").definitions
    assert (row.symbol, row.kind, row.visibility, row.doc) == ("Row", "function", "public", "A row.")
    assert row.signature == "export const Row = memo(function Row(p)"


def test_directives_and_tags_are_no_docs(parse):
    source = (
        "// eslint-disable-next-line\nfunction a() {}\n"
        "/**\n * @param x the\n * first\n */\nfunction b(x) {}\n"
        "// @ts-ignore\n// Charges.\nfunction c() {}\n"
    )
    assert [each.doc for each in parse("a.js", source).definitions] == [None, None, "Charges."]
