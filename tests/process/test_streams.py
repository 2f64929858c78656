"""Output through the shell's redirections is complete, and destroys no file."""

import os
import signal
import subprocess
import sys
import time

import pytest

import fastfca as ff
from tests.examples import RAPS_EXAMPLE, SAMPLES

fcntl = pytest.importorskip("fcntl")
resource = pytest.importorskip("resource")
termios = pytest.importorskip("termios")

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's pipes, signals and limits")
COMMAND = [sys.executable, "-m", "fastfca"]
# Its output is about a megabyte, far more than a pipe holds.
LONG_COMMAND = [*COMMAND, "rules", SAMPLES / "invoices.csv", "--min-count", "2"]
BASKETS = "p,q\np,q\nq\n"
TIMEOUT_SECONDS = 60
# Smaller than the output of `LONG_COMMAND` in every format.
FILE_SIZE_LIMIT_BYTES = 10_000


def run_shell(command_line, directory):
    script = f'fastfca() {{ "{sys.executable}" -m fastfca "$@"; }}; {command_line}'
    environment = os.environ | {"HOME": str(directory)}
    return subprocess.run(
        ["sh", "-c", script], cwd=directory, env=environment, capture_output=True, text=True, timeout=TIMEOUT_SECONDS
    )


def run_with_file_size_limit(command, stdout, variables):
    return subprocess.run(
        command,
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | variables | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (FILE_SIZE_LIMIT_BYTES, FILE_SIZE_LIMIT_BYTES)),
        timeout=TIMEOUT_SECONDS,
    )


def count_unread_bytes(pipe):
    return int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), sys.byteorder)


def wait_until_full(pipe):
    capacity = fcntl.fcntl(pipe, fcntl.F_GETPIPE_SZ)
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while count_unread_bytes(pipe) < capacity:
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_unbuffered_output_is_complete_after_suspend_and_resume():
    expected = subprocess.check_output(LONG_COMMAND)
    environment = os.environ | {"PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(LONG_COMMAND, stdout=subprocess.PIPE, env=environment) as process:
        wait_until_full(process.stdout)
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        process.send_signal(signal.SIGCONT)
        actual = process.stdout.read()
    assert process.returncode == 0
    assert len(actual) == len(expected)
    assert actual == expected


@pytest.mark.parametrize("unbuffered", ["", "1"], ids=["buffered", "unbuffered"])
def test_file_size_limit_on_standard_output_is_an_error(unbuffered, tmp_path):
    with (tmp_path / "out.csv").open("wb") as output:
        result = run_with_file_size_limit(LONG_COMMAND, output, {"PYTHONUNBUFFERED": unbuffered})
    assert result.returncode == 2
    assert result.stderr.endswith("Error: the output is incomplete: [Errno 27] File too large\n")


@pytest.mark.parametrize("suffix", ["csv", "parquet", "json", "xlsx", "html"])
def test_file_size_limit_on_an_output_file_is_an_error(suffix, tmp_path):
    result = run_with_file_size_limit(
        [*LONG_COMMAND, "-o", tmp_path / f"out.{suffix}"], subprocess.DEVNULL, {"TMPDIR": str(tmp_path)}
    )
    assert result.returncode == 2
    assert f"Error: cannot write {tmp_path}/out.{suffix}: File too large" in result.stderr
    assert list(tmp_path.iterdir()) == []


DESTRUCTIVE_COMMANDS = {
    "output with a tilde": "fastfca rules a.csv --output=~/a.csv",
    "input with a tilde": "fastfca rules '~/a.csv' -o a.csv",
    "redirected input": "fastfca rules - -o a.csv < a.csv",
    "appended output": "fastfca rules a.csv >> a.csv",
    "save and output": "fastfca rules a.csv --save c.csv -o ./c.csv",
    "save and output with a tilde": "fastfca lattice a.csv --save c.svg --output=~/c.svg",
    "migrate": "fastfca migrate a.csv -o a.csv",
}


@pytest.mark.parametrize("command_line", DESTRUCTIVE_COMMANDS.values(), ids=DESTRUCTIVE_COMMANDS)
def test_output_that_would_destroy_a_file_is_rejected(command_line, tmp_path):
    (tmp_path / "a.csv").write_text(BASKETS)
    result = run_shell(command_line, tmp_path)
    assert result.returncode == 2
    assert "would be lost" in result.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.csv": BASKETS}


def test_demo_does_not_overwrite_a_file_under_a_tilde_path(tmp_path):
    (tmp_path / "ratings.csv").write_text("original")
    assert "already exists" in run_shell("fastfca demo --samples=~", tmp_path).stderr
    assert (tmp_path / "ratings.csv").read_text() == "original"


@pytest.mark.parametrize("redirection", [">>", "| cat >>"], ids=["append", "pipe"])
@pytest.mark.parametrize("path", ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"])
def test_writing_to_a_descriptor_path_appends(path, redirection, tmp_path):
    (tmp_path / "log").write_text("old\n")
    script = f"import fastfca as ff; print(1); ff.Context([[2]]).lattice().to_dot('{path}'); print(2)"
    run_shell(f'"{sys.executable}" -c "{script}" {redirection} log', tmp_path)
    assert (tmp_path / "log").read_text() == f"old\n1\n{ff.Context([[2]]).lattice().to_dot()}2\n"


@pytest.mark.parametrize(
    ("save", "old_mode", "expected_mode"),
    [
        (lambda path: ff.RAPS().fit(RAPS_EXAMPLE).save(path), None, 0o600),
        (lambda path: ff.RAPS().fit(RAPS_EXAMPLE).save(path), 0o640, 0o640),
        (lambda path: ff.association_rules([[1, 2]] * 2).save(path), None, 0o644),
    ],
    ids=["new model", "existing model", "rules"],
)
def test_only_a_new_file_with_ratings_is_private(save, old_mode, expected_mode, tmp_path):
    path = tmp_path / "saved"
    if old_mode is not None:
        path.touch()
        path.chmod(old_mode)
    previous_umask = os.umask(0o022)
    try:
        save(path)
    finally:
        os.umask(previous_umask)
    assert path.stat().st_mode & 0o777 == expected_mode
