import pytest

SOURCE = """\
import type { Order } from "./order";
import legacy = require("legacy");

/** Where orders are kept. */
export interface Store<T> extends Reader<T>, io.Closer {
  readonly size: number;
  get(key: string, options: { fresh: boolean }): Promise<T>;
}

export type Id = string | number;
type Options = { retries: number; stop(): void };
export const enum State { Open, Paid = 2 }

// Charges customers.
@Injectable()
export abstract class Orders<T> extends Service<T> implements Store<T> {
  @Input() protected static limit?: number = 3;
  private onPaid = async (order: Order): Promise<void> => {};

  constructor(private readonly db: Database, readonly name: string, plain: number) { super(); }

  abstract total(): number;

  @Retry(3)
  public async charge<U>(amount: U): Promise<boolean> {
    return await send<U>(amount);
  }
}

namespace Billing.Tax {
  export function rate(): number { return 1; }
}
declare module "plugin" {
  function install(): void;
}
export declare const VERSION: string;
export function pick(a: string): string;
export function pick(a: unknown) { return <string>a; }
"""


@pytest.fixture
def typescript(parse):
    return parse("orders.ts", SOURCE)


def test_definitions(typescript):
    assert typescript.kinds == {
        "Store": "interface",
        "Store.size": "field",
        "Store.get": "method",
        "Id": "type",
        "Options": "type",
        "Options.retries": "field",
        "Options.stop": "method",
        "State": "enum",
        "State.Open": "constant",
        "State.Paid": "constant",
        "Orders": "class",
        "Orders.limit": "field",
        "Orders.onPaid": "method",
        "Orders.constructor": "method",
        "Orders.db": "field",
        "Orders.name": "field",
        "Orders.total": "method",
        "Orders.charge": "method",
        "Billing.Tax": "module",
        "Billing.Tax.rate": "function",
        "plugin": "namespace",
        "install": "function",
        "VERSION": "constant",
        "pick": "function",
    }


def test_types(typescript):
    store, orders = typescript["Store"], typescript["Orders"]
    assert (store.doc, store.bases) == ("Where orders are kept.", "Reader,io.Closer")
    assert orders.signature == "export abstract class Orders<T> extends Service<T> implements Store<T>"
    assert (orders.start_line, orders.doc, orders.bases) == (14, "Charges customers.", "Service,Store")
    assert typescript["Id"].signature == "export type Id = string | number"


def test_members(typescript):
    charge, limit, paid = (typescript[f"Orders.{name}"] for name in ("charge", "limit", "onPaid"))
    assert charge.signature == "public async charge<U>(amount: U): Promise<boolean>"
    assert (charge.start_line, charge.line, charge.end_line, charge.asynchronous) == (24, 25, 27, True)
    assert (limit.visibility, limit.static) == ("protected", True)
    assert (paid.visibility, paid.asynchronous) == ("private", True)
    assert [typescript[name].visibility for name in ("Orders.db", "Orders.name")] == ["private", "public"]


def test_each_overload_is_listed(typescript):
    assert typescript.lines("pick", "def") == [37, 38]


def test_roles_and_imports(typescript):
    assert typescript.roles("Order") == {"import", "ref"}
    assert typescript.roles("send") == typescript.roles("Injectable") == {"call"}
    assert typescript.imports == [("./order", "Order", None), ("legacy", None, "legacy")]


def test_tsx(parse):
    page = parse("page.tsx", "export const Page: FC<Props> = ({ id }) => <Row<Item> key={id} />;")
    assert page.kinds == {"Page": "function"}
    assert (page.roles("Row"), page.roles("Props")) == ({"call"}, {"ref"})


def test_a_qt_translation_file_has_no_names(parse):
    assert (
        parse("de.ts", '<?xml version="1.0"?>\n<TS><source>class Open {}</source></TS>').roles("Open")
        == set()
    )
