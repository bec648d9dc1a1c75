"""The reserved words of C and C++, by the part they play in a declaration."""


def _words(text: bytes) -> frozenset[bytes]:
    return frozenset(text.split())


PRIMITIVES = _words(b"void bool char short int long float double signed unsigned auto _Bool")
TAGS = _words(b"class struct union enum")
QUALIFIERS = _words(b"const volatile restrict")
SPECIFIERS = _words(
    b"static extern inline virtual explicit friend constexpr consteval constinit mutable register"
    b" thread_local typedef typename"
)
# What may follow a function's parameters.
SUFFIXES = _words(b"const volatile noexcept override final throw try requires")
# What starts a statement or a declaration and is not a type.
OPENERS = _words(
    b"template namespace using public protected private static_assert if else for while do switch return"
)
OTHERS = _words(
    b"case default break continue goto catch new delete sizeof alignof decltype operator this true false"
    b" nullptr defined co_return co_await co_yield and or not in"
)
KEYWORDS = PRIMITIVES | TAGS | QUALIFIERS | SPECIFIERS | SUFFIXES | OPENERS | OTHERS
