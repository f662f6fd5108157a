"""Writes a command's output files all together or not at all."""

import os
import uuid
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from rasterloom.gen.errors import InputError

# A file's bytes, or what makes them when its turn comes, so that many files need not fit in memory.
Content = bytes | Callable[[], bytes]


def check_writable(paths: Iterable[Path], *, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any long work, outputs that could not be written or would destroy a file."""
    taken = {os.path.realpath(path): "an input" for path in inputs}
    folders = {parent for each in taken for parent in Path(each).parents}
    for path in paths:
        real = Path(os.path.realpath(path))
        if str(real) in taken:
            raise InputError(f"{path} is also {taken[str(real)]}; choose another name")
        try:
            is_file = real.is_file() or not os.path.lexists(real)
            folder = next(parent for parent in real.parents if parent.exists())
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from None
        if not is_file:
            raise InputError(
                f"cannot write {path}: it is a folder, a device or a loop of links; name a file"
            )
        if not folder.is_dir():
            raise InputError(f"cannot write {path}: {folder} is a file, not a folder")
        if not os.access(folder, os.W_OK):
            raise InputError(f"cannot write {path}: no permission in {folder}")
        if real in folders or any(str(parent) in taken for parent in real.parents):
            raise InputError(
                f"{path} would have to be both a file and a folder; choose another name"
            )
        taken[str(real)] = "another output"
        folders.update(real.parents)


def write_files(files: Mapping[Path, Content]) -> None:
    """Replace no file until every one of the new contents is safely on disk."""
    check_writable(files)
    drafts: dict[Path, Path] = {}
    try:
        for path, content in files.items():
            real = path.resolve()
            real.parent.mkdir(parents=True, exist_ok=True)
            drafts[real] = real.with_name(f".{uuid.uuid4().hex}.part")
            drafts[real].write_bytes(content() if callable(content) else content)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
