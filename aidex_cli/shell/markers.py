"""What a command's signature can say about a parameter, inside `Annotated`, beyond its type."""


class Piped:
    """On a list argument: `-` stands for the lines of standard input.

    A bare line is one value. A record gives the first template whose fields it has,
    so `Piped("{path}:{line}", "{symbol}")` takes hits as well as names. A record with the field `unless`
    is another kind of thing, and is refused.
    """

    def __init__(self, *templates: str, unless: str | None = None) -> None:
        self.templates = templates
        self.unless = unless


class Prose:
    """Free text: never split at commas, and in the shell `-` stands for all of standard input."""


class Short:
    """An option's one-letter spelling, such as `Short("-i")`."""

    def __init__(self, flag: str) -> None:
        self.flag = flag


class Between:
    """The least and the greatest value of a number."""

    def __init__(self, least: float, greatest: float = 2**62) -> None:
        self.least = least
        self.greatest = greatest
