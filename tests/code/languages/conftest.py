import json
from dataclasses import dataclass

import pytest

from aidex_cli.code import places
from aidex_cli.code.extract.definitions import Definition
from aidex_cli.code.extract.file import extract_source
from aidex_cli.code.extracted import Extracted
from aidex_cli.code.languages import language_of


@dataclass
class Parsed:
    extracted: Extracted

    @property
    def definitions(self):
        return [Definition(*row) for row in self.extracted.symbols]

    @property
    def kinds(self):
        """The kind of each dotted name."""
        return {each.symbol: each.kind for each in self.definitions}

    def __getitem__(self, symbol):
        return next(each for each in self.definitions if each.symbol == symbol)

    def roles(self, name):
        return {role for _, role in places.places(self.extracted.places, name)}

    def lines(self, name, role):
        return sorted({line for line, found in places.places(self.extracted.places, name) if found == role})

    @property
    def imports(self):
        """(module, name, alias) for each import."""
        return [tuple(row[1:]) for row in json.loads(self.extracted.imports)]

    @property
    def comments(self):
        return "\n".join(text for _, text in json.loads(self.extracted.comments))


@pytest.fixture
def parse():
    """Extracts source as the file name's language."""
    return lambda filename, source: Parsed(extract_source(source.encode(), language_of(filename)))
