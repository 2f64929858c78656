"""A write replaces the content of a file completely or not at all."""

import errno

import polars as pl
import pytest

import fastfca as ff


def export_table(path):
    ff.export(pl.DataFrame({"a": [1]}), path)


WRITERS = {
    "out.csv": export_table,
    "out.parquet": export_table,
    "out.json": export_table,
    "out.xlsx": export_table,
    "model": lambda path: ff.RAPS().fit([(1, 1, 1)]).save(path),
    "report.html": lambda path: ff.association_rules([[1, 2]] * 2).to_html(path),
    "lattice.svg": lambda path: ff.Context([[2]]).lattice().to_svg(path),
    "context.cxt": lambda path: ff.Context([[2]]).to_cxt(path),
}


@pytest.mark.parametrize(
    "error", [KeyboardInterrupt, OSError(errno.ENOSPC, "No space left on device")], ids=["interrupt", "disk full"]
)
@pytest.mark.parametrize("file_name", WRITERS)
def test_failed_write_leaves_the_directory_unchanged(tmp_path, monkeypatch, error, file_name):
    def raise_error(_descriptor):
        raise error

    (tmp_path / file_name).write_text("old")
    monkeypatch.setattr("os.fsync", raise_error)
    with pytest.raises((KeyboardInterrupt, ff.InputError)):
        WRITERS[file_name](tmp_path / file_name)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {file_name: "old"}


def test_write_through_a_symlink_updates_the_target_and_keeps_its_permissions(tmp_path):
    target = tmp_path / "private.csv"
    target.touch(mode=0o600)
    link = tmp_path / "link.csv"
    link.symlink_to(target.name)
    export_table(link)
    assert target.read_text() == "a\n1\n"
    assert target.stat().st_mode & 0o777 == 0o600
