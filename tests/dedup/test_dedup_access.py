"""Who may read what `add` and `restore` write."""

import os
import shutil
import stat

import pytest

from tests.support.dedup import IS_ROOT, Dedup, open_to_all, unprivileged
from tests.support.tools import program, run, skip_outside_ci

GROUP = 4322


@pytest.fixture
def dedup():
    with open_to_all() as dedup:
        yield dedup


@pytest.fixture
def root():
    if not IS_ROOT:
        skip_outside_ci("only root can act as several users")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def modes_in(store):
    """Those of its folders, and those of its files."""
    paths = [store, *store.rglob("*")]
    return tuple({mode(path) for path in paths if path.is_dir() == kind} for kind in (True, False))


def file_with(dedup, name, file_mode, owner=(-1, -1)):
    (path := dedup.folder / name).write_bytes(b"contents")
    os.chown(path, *owner)
    path.chmod(file_mode)
    return path


def add(dedup, source, **options):
    return dedup.run("add", source, "--index", dedup.index(), **{"umask": 0o022} | options)


def setfacl(*arguments):
    run(program("setfacl"), *arguments)


def attributes(path):
    extended = {name: os.getxattr(path, name) for name in os.listxattr(path)}
    return path.stat().st_uid, path.stat().st_gid, mode(path), extended


def can_read(path, user, group):
    return run("cat", path, user=user, group=group, extra_groups=[], code=None).returncode == 0


@pytest.mark.parametrize(
    ("source", "folders", "files", "index"),
    [
        (0o600, 0o700, 0o400, 0o600),
        (0o604, 0o700, 0o400, 0o600),
        (0o640, 0o750, 0o440, 0o640),
        (0o644, 0o755, 0o444, 0o644),
    ],
)
def test_what_is_new_follows_the_inputs_mode(dedup, source, folders, files, index):
    done = add(dedup, file_with(dedup, "input", source))
    assert (b"private" in done.stderr) == (source != 0o644)
    assert (modes_in(dedup.store), mode(dedup.index())) == (({folders}, {files}), index)
    for flags in ([], ["--in-place"]):
        out, cache = dedup.folder / f"out{len(flags)}", dedup.folder / f"cache{len(flags)}"
        dedup.run("restore", dedup.index(), out, "--cache", cache, *flags, umask=0o022)
        assert (mode(out), modes_in(cache)) == (index, ({folders}, {files}))


def test_an_empty_folder_is_a_new_store(dedup):
    dedup.store.mkdir(0o755)
    assert b"private" in add(dedup, file_with(dedup, "input", 0o600)).stderr
    assert modes_in(dedup.store) == ({0o700}, {0o400})


def test_a_pipe_follows_the_umask_and_a_redirected_file_its_mode(dedup):
    add(dedup, "-", input=b"piped", umask=0o002)
    assert (mode(dedup.store), mode(dedup.index())) == (0o775, 0o664)
    private = Dedup(dedup.folder, dedup.folder / "private")
    with file_with(dedup, "input", 0o600).open() as source:
        private.run("add", "-", "--index", dedup.index("b"), stdin=source, input=None)
    assert (mode(private.store), mode(dedup.index("b"))) == (0o700, 0o600)


@pytest.mark.parametrize(
    ("folder", "umask", "files"), [(0o755, 0o077, 0o444), (0o700, 0, 0o400), (0o2771, 0o077, 0o444)]
)
def test_new_chunks_follow_the_folder_of_their_store(dedup, folder, umask, files):
    dedup.store.mkdir()
    file_with(dedup, "store/README", files)
    dedup.store.chmod(folder)
    assert add(dedup, file_with(dedup, "input", 0o600), umask=umask).stderr == b""
    assert (modes_in(dedup.store), mode(dedup.index())) == (({folder}, {files}), 0o600)


@pytest.mark.parametrize("private", ["a.caibx", "store", "input"])
def test_a_restored_file_is_as_private_as_its_index_its_store_or_its_seed(dedup, private):
    add(dedup, seed := file_with(dedup, "input", 0o644))
    (dedup.folder / private).chmod(0o700)
    dedup.run("restore", dedup.index(), dedup.folder / "out", "--seed", seed, umask=0o022)
    assert mode(dedup.folder / "out") == 0o600


def test_group_rights_go_to_the_inputs_group_or_to_none(dedup, root):
    add(dedup, file_with(dedup, "input", 0o640, (54321, GROUP)))
    for path in (dedup.index(), *dedup.chunk_files()):
        assert (can_read(path, 1234, GROUP), can_read(path, 1234, 0)) == (True, False)
    shutil.rmtree(dedup.store)
    unprivileged(dedup, "add", "input", "--index=b.caibx")
    assert (mode(dedup.store), mode(dedup.index("b"))) == (0o700, 0o600)


@pytest.mark.parametrize(
    ("source", "entry", "store"),
    [(0o600, "u:4321:r", 0o700), (0o644, "u:4321:-", 0o700), (0o644, "u:4321:rw", 0o755)],
)
def test_an_inputs_acl_counts(dedup, source, entry, store):
    setfacl("-m", entry, path := file_with(dedup, "input", source))
    add(dedup, path)
    assert mode(dedup.store) == store


def test_an_add_that_cannot_write_its_claims_fails(dedup):
    dedup.add(b"stored")
    (dedup.store / ".hashlane").chmod(0o555)
    done = unprivileged(dedup, "add", "-", "--index=b.caibx", input=b"stored", code=1)
    assert b"must write its claims" in done.stderr and not dedup.index("b").exists()


@pytest.mark.parametrize("how", ["restore", "restore --in-place", "add --force"])
@pytest.mark.parametrize("has_acl", [True, False])
def test_a_replaced_file_keeps_its_attributes(dedup, how, has_acl):
    dedup.add(b"new")
    old = file_with(dedup, "old", 0o6750, (4321, GROUP) if IS_ROOT else (-1, -1))
    os.setxattr(old, "user.origin", b"\0any bytes")
    if has_acl:
        setfacl("-m", "u:1234:rw,g::-", old)
    setfacl("-d", "-m", "u:5678:r", dedup.folder)
    before = attributes(old)
    command, *flags = how.split()
    names = [dedup.index(), old] if command == "restore" else ["-", "--index", old]
    assert dedup.run(command, *names, *flags, input=b"new").stderr == b""
    assert attributes(old) == before and old.read_bytes() != b"contents"


@pytest.mark.parametrize("flags", [[], ["--in-place"]])
def test_an_owners_write_keeps_the_set_id_bits(dedup, root, flags):
    dedup.add(b"new")
    old = file_with(dedup, "old", 0o6755, (54321, 54321))
    unprivileged(dedup, "restore", "a.caibx", "old", *flags)
    assert (old.read_bytes(), mode(old)) == (b"new", 0o6755)


@pytest.mark.parametrize(
    ("owner", "old_mode", "entry", "new_mode"),
    [
        (54321, 0o640, None, 0o600),
        (54321, 0o604, None, 0o600),
        (54321, 0o2664, None, 0o644),
        (54321, 0o644, "u:1234:-", 0o600),
        (4321, 0o4755, None, 0o755),
    ],
)
def test_access_never_widens_where_the_group_cannot_be_kept(
    dedup, root, owner, old_mode, entry, new_mode
):
    dedup.add(b"new")
    old = file_with(dedup, "old", old_mode, (owner, GROUP))
    if entry:
        setfacl("-m", entry, old)
    assert b"cannot keep" in unprivileged(dedup, "restore", "a.caibx", "old").stderr
    assert attributes(old) == (54321, 54321, new_mode, {})
