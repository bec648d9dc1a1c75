"""The package as users get it: built from a repository, and run outside the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

from tests.driver import commit, git, json_lines, repository, write

ROOT = Path(__file__).parents[1]


def test_a_wheel_built_from_git_is_whole_and_answers(project, tmp_path):
    source = repository(tmp_path / "source")
    files = [
        name
        for name in git(ROOT, "ls-files", "-co", "--exclude-standard").split("\n")
        if (ROOT / name).exists()
    ]
    for name in files:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    commit(source)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run(
        [*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, f"git+{source.as_uri()}"], check=True
    )
    [wheel] = tmp_path.glob("*.whl")
    packaged = {
        name.replace("aidex_cli/commands/", "commands/") for name in zipfile.ZipFile(wheel).namelist()
    }
    assert {name for name in files if name.startswith(("aidex_cli/", "commands/"))} <= packaged

    # The dependencies are borrowed from this environment; its editable aidex is not.
    environment = tmp_path / "environment"
    venv.create(environment)
    subprocess.run([*pip, "--python", environment, "install", "--no-deps", wheel], check=True)
    [packages] = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    write(project, {"shop.py": "class Order:\n    pass\n"})
    pipeline = "$0 query Order --role def | $0 show -"
    shown = subprocess.check_output(["sh", "-c", pipeline, environment / "bin/aidex"], cwd=project, text=True)
    assert json_lines(shown)[0]["source"] == "class Order:\n    pass"
