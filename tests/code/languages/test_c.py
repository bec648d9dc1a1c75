import pytest

SOURCE = """\
#include <stdio.h>
#include "shop/orders.h"

#define LIMIT 3
#define CHARGE(o) charge(o, LIMIT)

/* One purchase. */
typedef struct order_s {
  int id, *lines;
  char name[LIMIT];
  void (*on_done)(struct order_s *order);
  union { int cents; } price;
} order_t;

typedef struct {
  int size;
} queue_t, *queue_p;

typedef int (*visit_cb)(order_t *order);
enum state { OPEN, PAID = 2 };
struct forward;

static const char *names[] = {"catalog"};
int refund(order_t *order, int each(int));

/**
 * @brief Takes the money.
 */
static order_t **charge(order_t *order,
                        int amount) {
  int attempts = 0, *rest;
  order->on_done(order);  // Tell the catalog.
  return retry(&order->id);
}
"""


@pytest.fixture
def c(parse):
    return parse("orders.c", SOURCE)


@pytest.mark.parametrize("filename", ["orders.c", "orders.h"])
def test_definitions(parse, filename):
    assert parse(filename, SOURCE).kinds == {
        "LIMIT": "macro",
        "CHARGE": "macro",
        "order_s": "struct",
        "order_t": "type",
        "order_s.id": "field",
        "order_s.lines": "field",
        "order_s.name": "field",
        "order_s.on_done": "field",
        "order_s.price": "field",
        "order_s.price.cents": "field",
        "queue_t": "struct",
        "queue_p": "type",
        "queue_t.size": "field",
        "visit_cb": "type",
        "state": "enum",
        "state.OPEN": "constant",
        "state.PAID": "constant",
        "names": "variable",
        "refund": "function",
        "charge": "function",
    }


def test_details(c):
    charge = c["charge"]
    assert charge.signature == "static order_t **charge(order_t *order, int amount)"
    assert (charge.doc, charge.static, charge.visibility) == ("Takes the money.", True, "private")
    assert (charge.start_line, charge.line, charge.end_line) == (26, 29, 34)
    assert c["refund"].visibility == "public"
    assert c["order_t"].signature == "typedef struct order_s {…} order_t"
    assert c["order_t"].doc == c["order_s"].doc == "One purchase."
    assert c["CHARGE"].signature == "#define CHARGE(o)"


def test_uses(c):
    assert c.lines("on_done", "call") == [32]
    assert c.roles("retry") == {"call"}
    assert c.roles("attempts") == c.roles("forward") == {"ref"}
    assert c.roles("catalog") == set()
    assert "Tell the catalog." in c.comments
    assert c.imports == [("stdio.h", None, None), ("shop/orders.h", None, None)]
