import pytest

HEADER = """\
#import <Foundation/Foundation.h>
@import UIKit;

NS_ASSUME_NONNULL_BEGIN

typedef NS_ENUM(NSInteger, State) { StateOpen, StatePaid };
typedef void (^Handler)(int);

@protocol Store <NSObject>
- (void)save:(int)amount;
@end

/// Charges customers.
API_AVAILABLE(ios(13.0))
@interface Orders : Service <Store> {
  @private int _count;
}
@property (nonatomic, copy) NSString *name NS_SWIFT_NAME(title);
+ (instancetype)ordersWithStore:(id)store limit:(int)limit NS_DESIGNATED_INITIALIZER;
@end

@interface NSString (Prices)
- (int)price;
@end

NS_ASSUME_NONNULL_END
"""

SOURCE = """\
@implementation Orders
static int twice(int amount) { return 2 * amount; }

- (BOOL)charge:(int)amount to:(id)customer {
  int local = twice(amount);
  return [[Timer alloc] startAfter:local label:@"catalog"];
}
@end
"""


@pytest.fixture
def header(parse):
    return parse("Orders.h", HEADER)


def test_a_header_is_known_by_its_contents(header):
    assert header.kinds == {
        "State": "enum",
        "State.StateOpen": "constant",
        "State.StatePaid": "constant",
        "Handler": "type",
        "Store": "interface",
        "Store.save": "method",
        "Orders": "class",
        "Orders._count": "field",
        "Orders.name": "field",
        "Orders.ordersWithStore": "method",
        "NSString.price": "method",
    }
    assert header.imports == [("Foundation/Foundation.h", None, None), ("UIKit", None, None)]


def test_details(header):
    orders = header["Orders"]
    assert orders.signature == "@interface Orders : Service <Store>"
    assert (orders.doc, orders.bases) == ("Charges customers.", "Service,Store")
    assert header["Orders.ordersWithStore"].static
    assert (header["Orders._count"].visibility, header["Orders.name"].visibility) == ("private", "public")


def test_an_implementation(parse):
    source = parse("Orders.m", SOURCE)
    assert source.kinds == {"Orders": "class", "twice": "function", "Orders.charge": "method"}
    assert source["Orders.charge"].signature == "- (BOOL)charge:(int)amount to:(id)customer"
    assert source.roles("alloc") == source.roles("startAfter") == {"call"}
    assert source.roles("label") == source.roles("Timer") == {"ref"}
    assert source.roles("catalog") == set()
