"""What each file of a project is for, by its path."""

import re
from typing import Literal

from aidex_cli.code.languages import language_of

FileType = Literal["code", "test", "config", "doc", "asset", "other", "dir"]

_TEST = (
    r"(?i:(?:^|/)(?:tests?|specs?|__tests__|testdata|e2e|[^/]*[._-]tests?)/"
    r"|(?:^|/)(?:test_[^/]*$|tests?\.|conftest\.)|(?:[._-]tests?|[._]spec)\.[^/]*$)"
    r"|[a-z0-9]Tests?(?:/|\.\w+$)|[a-z0-9]Spec(?:/|\.(?:java|kt|scala|cs|swift|php|hs|m)$)"
)

_ENDINGS: dict[FileType, str] = {
    "config": "json jsonc json5 yaml yml toml xml ini cfg conf env config properties lock gradle cmake "
    "csproj sln eslintrc prettierrc babelrc editorconfig gitignore gitattributes aidexignore npmrc "
    "makefile dockerfile mod",
    "doc": "md mdx txt rst adoc doc docx pdf readme license changelog authors",
    "asset": "png jpg jpeg gif svg ico webp avif woff woff2 ttf eot otf mp3 mp4 wav ogg webm zip tar gz rar",
}
_BY_ENDING = {ending: type for type, endings in _ENDINGS.items() for ending in endings.split()}


def is_test(path: str) -> bool:
    return re.search(_TEST, path) is not None


def file_type(path: str, *, is_source: bool = False) -> FileType:
    """`is_source` is what the index found, which for a script the path does not tell."""
    if is_test(path):
        return "test"
    if is_source or language_of(path):
        return "code"
    return _BY_ENDING.get(path.rpartition("/")[2].rpartition(".")[2].lower(), "other")
