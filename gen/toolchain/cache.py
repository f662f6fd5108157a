"""The user's cache: folders named by their content, which any number of runs may share."""

import functools
import hashlib
import json
import os
import shutil
import stat
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock

from rasterloom.gen.errors import ToolError
from rasterloom.gen.progress import announce

# An entry's last file. It lists the others, each with its fingerprint.
RECORD = ".complete"

_PACKAGE = Path(__file__).parents[2]
_SOURCE_SUFFIXES = (".py", ".json", ".cpp", ".h", ".v", ".in")
_LIBRARIES = ("rasterloom", "amaranth", "numpy", "scipy", "networkx")


def cache_root() -> Path:
    """RASTERLOOM_CACHE, or the platform's place for caches. Deleting it is always safe."""
    return Path(os.environ.get("RASTERLOOM_CACHE") or platformdirs.user_cache_dir("rasterloom"))


def folder_for(kind: str, *content: str) -> Path:
    """Where the entry for `content` is, or would be."""
    digest = hashlib.sha256("\0".join(content).encode()).hexdigest()
    return cache_root().absolute() / kind / digest[:20]


def is_complete(folder: Path) -> bool:
    """Whether the entry was finished, and still has every file as it was then."""
    try:
        listed = json.loads((folder / RECORD).read_bytes())
        return all(
            _fingerprint(f"{folder}/{name}", large=listed["large"]) == fingerprint
            for name, fingerprint in listed["files"].items()
        )
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return False


def cached(folder: Path, build: Callable[[Path], object], *, large: bool = False) -> Path:
    """`folder`, which `build` fills unless some run already has.

    One run builds while the others wait. What is half done or damaged is started afresh. The files
    of a `large` entry are checked only by their sizes.
    """
    if is_complete(folder):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder.with_suffix(".lock")).acquire()
    except OSError as error:
        raise ToolError(
            f"cannot write the cache at {cache_root()}: {error.strerror}; set RASTERLOOM_CACHE"
        ) from None
    with lock:
        if not is_complete(folder):
            _rebuild(folder, build, large)
    return folder


def remembered(make: Callable[[], Any], kind: str, *content: str) -> Any:
    """What `make` gives, as JSON has it, unless some run has already made it for this `content`."""
    name = "value.json"
    folder = cached(
        folder_for(kind, name, *content), lambda at: (at / name).write_text(json.dumps(make()))
    )
    return json.loads((folder / name).read_text())


def _rebuild(folder: Path, build: Callable[[Path], object], large: bool) -> None:
    if (folder / RECORD).exists():
        announce(f"Rebuilding {folder}, which is damaged or from an older Rasterloom")
    shutil.rmtree(folder, ignore_errors=True)
    folder.unlink(missing_ok=True)  # if a file has taken its place
    folder.mkdir()
    try:
        build(folder)
        record(folder, large=large)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def record(folder: Path, *, large: bool) -> None:
    """Mark the entry as complete with the files that it has. Those added later are not checked."""
    files = {
        str(path.relative_to(folder)): _fingerprint(str(path), large=large)
        for path in folder.rglob("*")
        # Python rewrites its byte code at will.
        if not path.is_dir() and not path.name.startswith(RECORD) and path.suffix != ".pyc"
    }
    draft = folder / f"{RECORD}.{os.getpid()}"
    draft.write_text(json.dumps({"large": large, "files": files}))
    draft.replace(folder / RECORD)


def _fingerprint(path: str, *, large: bool) -> str:
    status = os.lstat(path)
    outline = f"{status.st_size} {'x' if status.st_mode & stat.S_IXUSR else '-'}"
    if large or not stat.S_ISREG(status.st_mode):
        return outline
    with Path(path).open("rb") as file:
        return f"{outline} {hashlib.file_digest(file, 'sha256').hexdigest()}"


@functools.cache
def source_digest(*, without: tuple[str, ...]) -> str:
    """Of our code and data, of where they are, and of the versions of the libraries under them.

    `without` lists the files and folders of the package that cannot affect the result at hand. So
    a new file counts until it is listed.
    """
    import cv2  # whose distribution has several names

    versions = [*map(metadata.version, _LIBRARIES), cv2.__version__]
    digest = hashlib.sha256(json.dumps([str(_PACKAGE), versions]).encode())
    for folder, _, names in sorted(os.walk(_PACKAGE, followlinks=True)):
        for path in (Path(folder, name) for name in sorted(names)):
            name = path.relative_to(_PACKAGE).as_posix()
            if name.endswith(_SOURCE_SUFFIXES) and not name.startswith(without):
                digest.update(f"\0{name}\0".encode() + path.read_bytes())
    return digest.hexdigest()
