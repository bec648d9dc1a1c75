import shutil

import pytest

from aidex_cli.core.identity import identify, known, project_id
from aidex_cli.core.project import Project
from tests.driver import commit, git, repository


def ids(folder):
    return identify(Project(str(folder)))


@pytest.fixture
def checkout(project):
    commit(project, {"a.py": "a = 1\n"})
    return project


def test_readers_do_not_register_a_project(checkout, tmp_path):
    ids(checkout)
    other = Project(str(repository(tmp_path / "other")))
    assert (known(other), project_id(other)) == (None, None)
    assert not list((tmp_path / "other/.git").glob("aidex*"))


def test_a_moved_checkout_is_itself_even_after_a_stranger_took_its_path(checkout, tmp_path):
    before = ids(checkout)
    moved = checkout.rename(tmp_path / "moved")
    assert ids(repository(checkout, {"b.py": ""})).project != before.project
    assert known(Project(str(moved))) == before


def test_copies_and_worktrees_are_other_checkouts_of_the_same_project(checkout, tmp_path):
    before = ids(checkout)
    git(checkout, "worktree", "add", tmp_path / "tree")
    copy = shutil.copytree(checkout, tmp_path / "copy")
    found = [ids(copy), ids(tmp_path / "tree"), ids(checkout)]
    assert {each.project for each in found} == {before.project}
    assert len({each.checkout for each in found}) == 3
    assert found[-1] == before


def test_a_new_clone_inherits_only_at_the_same_path_with_the_same_root_commit(checkout, tmp_path):
    before = ids(checkout)
    git(tmp_path, "clone", checkout, "clone")
    assert ids(tmp_path / "clone").project != before.project
    shutil.rmtree(checkout)
    git(tmp_path, "clone", "clone", checkout)
    assert known(Project(str(checkout))) == before
    shutil.rmtree(checkout)
    assert known(Project(str(repository(checkout, {"other.py": ""})))) is None


def test_a_root_commit_made_after_registering_counts(project, tmp_path):
    before = ids(project)
    commit(project, {"a.py": ""})
    ids(project)
    git(tmp_path, "clone", project, "clone")
    shutil.rmtree(project)
    git(tmp_path, "clone", "clone", project)
    assert ids(project) == before


def test_a_plain_folder_keeps_its_ids_through_deleting_moving_and_git_init(tmp_path):
    folder = tmp_path / "plain"
    folder.mkdir()
    before = ids(folder)
    shutil.rmtree(folder / ".aidex")
    assert ids(folder) == before
    folder = folder.rename(tmp_path / "moved")
    assert ids(folder) == before
    assert ids(repository(folder, {"a.py": ""})) == before
    git(folder, "clean", "-xfd")
    assert ids(folder) == before


def test_ids_that_came_with_a_clone_open_nobodys_memory(checkout, tmp_path):
    victim = ids(checkout)
    shipped = repository(tmp_path / "shipped", {".aidex/aidex-project": victim.project + "\n"})
    assert known(Project(str(shipped))) is None
    assert ids(shipped).project != victim.project
