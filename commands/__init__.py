"""One thin module per subcommand. `aidex_cli.shell.table` lists them."""
