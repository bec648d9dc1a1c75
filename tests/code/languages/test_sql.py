import pytest

POSTGRES = """\
-- What was bought.
CREATE TABLE IF NOT EXISTS shop.orders (
    id bigint PRIMARY KEY,
    "user id" text REFERENCES users(id), -- create table catalog (a int);
    key varchar(10) DEFAULT 'it''s, (a catalog',
    total numeric(10, 2) CHECK (total > 0),
    CONSTRAINT once UNIQUE (id, key)
);
CREATE UNIQUE INDEX by_total ON orders (total);
create type state as enum ('open', 'paid');

/* Takes the money. */
CREATE OR REPLACE FUNCTION charge(amount int) RETURNS trigger
LANGUAGE plpgsql AS $body$
BEGIN
    IF amount > 0 THEN PERFORM send(amount); END IF;
    CALL audit (amount);
END;
$body$;

CREATE MATERIALIZED VIEW totals AS SELECT sum(total) FROM orders;
INSERT INTO orders(id) VALUES (1);
COPY orders (id) FROM stdin;
1\tcatalog's
\\.
CREATE TRIGGER on_paid AFTER INSERT ON orders FOR EACH ROW EXECUTE FUNCTION charge();
"""

MYSQL = """\
CREATE TABLE `orders` (`id` int COMMENT 'it\\'s', KEY `by_id` (`id`)) ENGINE=InnoDB;
DELIMITER //
CREATE DEFINER=`root`@`localhost` PROCEDURE charge(IN amount INT)
BEGIN
  SELECT 1;
END //
DELIMITER ;
"""

SQL_SERVER = """\
CREATE TABLE [dbo].[orders] ([id] int, [user id] nvarchar(max))
GO
CREATE OR ALTER PROC dbo.charge @amount int AS
  EXEC dbo.audit @amount;
  SELECT 1;
GO
"""

ORACLE = """\
CREATE OR REPLACE PACKAGE BODY orders AS
  FUNCTION charge(amount NUMBER) RETURN NUMBER IS
  BEGIN
    RETURN amount;
  END charge;
END orders;
/
"""


@pytest.fixture
def sql(parse):
    return parse("schema.sql", POSTGRES)


def test_definitions(sql):
    assert sql.kinds == {
        "orders": "struct",
        "orders.id": "field",
        "orders.user id": "field",
        "orders.key": "field",
        "orders.total": "field",
        "by_total": "variable",
        "state": "enum",
        "charge": "function",
        "totals": "struct",
        "on_paid": "function",
    }


def test_a_table(sql):
    orders = sql["orders"]
    assert (orders.signature, orders.doc) == ("CREATE TABLE IF NOT EXISTS shop.orders", "What was bought.")
    assert (orders.line, orders.end_line) == (2, 8)
    assert sql["orders.total"].signature == "total numeric(10, 2) CHECK (total > 0)"


def test_a_function(sql):
    charge = sql["charge"]
    assert (
        charge.signature == "CREATE OR REPLACE FUNCTION charge(amount int) RETURNS trigger LANGUAGE plpgsql"
    )
    assert (charge.doc, charge.line, charge.end_line) == ("Takes the money.", 13, 19)


def test_roles(sql):
    assert sql.roles("send") == sql.roles("audit") == {"call"}
    assert (sql.roles("charge"), sql.roles("orders"), sql.roles("users")) == (
        {"def", "call"},
        {"def", "ref"},
        {"ref"},
    )
    assert sql.roles("catalog") == set()


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        (MYSQL, {"orders": (1, 1), "orders.id": (1, 1), "charge": (3, 6)}),
        (SQL_SERVER, {"orders": (1, 1), "orders.id": (1, 1), "orders.user id": (1, 1), "charge": (3, 5)}),
        (ORACLE, {"orders": (1, 6), "orders.charge": (2, 5)}),
    ],
)
def test_other_dialects(parse, source, lines):
    assert {each.symbol: (each.line, each.end_line) for each in parse("a.sql", source).definitions} == lines
