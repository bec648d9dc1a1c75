"""`python -m aidex_cli` is the same program as `aidex`."""

from aidex_cli.shell.main import main

main()
