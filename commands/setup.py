from collections.abc import Iterable, Sequence

from aidex_cli.core.errors import BadInput
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.shell.call import Call


def setup(
    call: Call,
    client: Sequence[str] = (),
    *,
    remove: bool = False,
    dry_run: bool = False,
    no_instructions: bool = False,
    hook: bool = False,
    cron: bool = False,
    crontab: str | None = None,
    completions: bool = False,
    man: bool = False,
    import_aidex: bool = False,
) -> Iterable[Record]:
    """Register aidex with the coding agents on this machine, or remove it from them.

    Each client gets the MCP server and a short marked block in its instruction file. Nothing else in
    those files changes. A hook or cron line that is installed is brought up to date.
    With --hook, --cron, --completions or --man, only those parts and the named
    clients are touched. --remove alone removes every part.

    Args:
        client: Only these, installed or not: claude-code, claude-desktop, cursor, windsurf, gemini,
            vscode, codex, workbuddy, codebuddy.
        remove: Take out what setup added, and put back what it replaced.
        dry_run: Say what would change, and change nothing.
        no_instructions: Leave instruction files alone.
        hook: Have Claude Code start every conversation with the briefing of `aidex session`.
        cron: Have cron call `aidex task run` every minute.
        crontab: Put that line in this file instead of your crontab.
        completions: Install completions for bash, zsh and fish.
        man: Install the man pages.
        import_aidex: Instead, copy the tasks, notes and guidelines that AiDex stored.

    Example:
        aidex setup --dry-run
        aidex setup claude-code --hook
        aidex setup --remove
    """
    from aidex_cli.integrate import clients, edits, plans

    extras = hook or cron or crontab or completions or man
    if import_aidex:
        from aidex_cli.integrate import takeover

        if client or extras or remove:
            raise BadInput("--import-aidex goes with --dry-run only. Run the rest as another command.")
        return takeover.import_all(call.project, call.folder, dry_run)

    everything = remove and not (client or extras)
    chosen = clients.named(client) if client or extras else clients.detected()
    if not (chosen or extras or remove):
        warn("No client was found. Start yours once, or name it: `aidex setup claude-code`.")
    planned = list(plans.servers(chosen, anywhere=remove))
    if not no_instructions:
        planned += plans.instructions(chosen, anywhere=remove)
    if hook or (remove and any(each.name == "claude-code" for each in chosen)):
        planned += plans.hook()
    if cron or crontab:
        planned += plans.cron(crontab and call.path(crontab))
    if everything:
        planned += plans.installed_cron()
    if not (extras or remove) and call.surface == "shell":
        if any(each.name == "claude-code" for each in chosen):
            planned += plans.in_place(plans.hook())
        planned += () if client else plans.in_place(plans.installed_cron())
    if completions or man or everything:
        from aidex_cli.shell import manual

        planned += plans.completions(manual.completions()) if completions or everything else ()
        planned += plans.man(manual.man_pages()) if man or everything else ()
    # The viewer gets records or an error, never both, and its list must survive one unreadable file.
    strict = not (dry_run and call.surface == "viewer")
    return edits.apply(planned, remove=remove, dry_run=dry_run, strict=strict)
