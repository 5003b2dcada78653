"""Each way to install the last commit, from its start. This builds three times: `./dev test-install`."""

import os
import re
import subprocess

import pytest

from support.installed import CHECKOUT, check_installation

QUICK = ["-Doptimization=1", "-Ddebug=false", "-Dwerror=true", "-Db_lto=false"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """ccache lets the three builds share their work."""
    environment = {**os.environ, "CCACHE_BASEDIR": str(tmp_path_factory.getbasetemp())}

    def output_of(*words, cwd=None):
        result = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stdout[-4000:] + result.stderr[-4000:]
        return result.stdout

    return output_of


@pytest.fixture
def clone(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    run("git", "clone", CHECKOUT.as_uri(), folder)
    return folder


def install(run, source, prefix):
    """Removes the source afterwards, so that the program cannot lean on it."""
    run("meson", "setup", "build", f"--prefix={prefix}", *QUICK, cwd=source)
    run("meson", "install", "-C", "build", cwd=source)
    run("rm", "-r", source)
    return prefix


def test_a_clone_installs(run, clone, tmp_path, tmp_path_factory):
    check_installation(install(run, clone, tmp_path_factory.mktemp("prefix")), tmp_path)


def test_the_tarball_installs(run, clone, tmp_path, tmp_path_factory):
    run("meson", "setup", "build", cwd=clone)
    run("meson", "dist", "-C", "build", "--no-tests", cwd=clone)
    (tarball,) = clone.glob("build/meson-dist/hotlens-*.tar.xz")
    source = tmp_path_factory.mktemp("tarball")
    run("tar", "-xf", tarball, "--strip-components=1", "-C", source)
    check_installation(install(run, source, tmp_path_factory.mktemp("prefix")), tmp_path)


def test_the_debian_package_is_sound_and_installs(run, clone, tmp_path, tmp_path_factory):
    package = run(clone / "dev", "package", *QUICK).strip()
    run("lintian", "--fail-on", "error", package)
    root = tmp_path_factory.mktemp("root")
    run("dpkg-deb", "-x", package, root)
    depends = set(re.findall(r"(?:^|, )(\S+)", run("dpkg-deb", "-f", package, "Depends")))
    assert run("dpkg-deb", "-f", package, "Recommends") == "linux-perf\n"
    run("rm", "-r", clone)
    check_installation(root / "usr", tmp_path)

    # Whether it is linked or loaded later, a library's name is in the program.
    names = set(re.findall(rb"\blib[\w.-]+\.so(?:\.\d+)+", (root / "usr/bin/hotlens").read_bytes()))
    assert b"libmicrohttpd.so.12" in names
    for name in names:
        owners = re.findall(r"^[^:]+", run("dpkg-query", "-S", f"*/{name.decode()}"), re.MULTILINE)
        assert depends.intersection(owners), name
    notices = (root / "usr/share/doc/hotlens/copyright").read_text()
    assert all(word in notices for word in ("MIT License", "libiberty", "Redistributions in binary form"))
