"""Which paths may be reached, and which of them call for care."""

import fnmatch
import os
import re
import unicodedata
from contextlib import suppress
from pathlib import Path

PATH_CHARACTERS = 4096


class Refused(Exception):
    """Its message says why, and what to do."""


def _any_of(names: str) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, names.split())), re.IGNORECASE)


_SECRET_FILE = _any_of("""
    .env .env.* .env-* .env_* *.env .envrc .flaskenv .renviron .netrc _netrc .pgpass .my.cnf .npmrc
    .pypirc .htpasswd .git-credentials .databrickscfg .boto .s3cfg kubeconfig kaggle.json
    *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx *.tfstate *.tfstate.backup *.tfvars
    id_rsa* id_dsa* id_ecdsa* id_ed25519* credentials *credentials*.json credentials.y*ml
    secrets.json secrets.toml secrets.y*ml client_secret*.json service?account*.json token.json
    jpserver-* jupyter_cookie_secret
""")
_HARMLESS_FILE = _any_of("*.example *.sample *.template *.dist *.pub")
_SECRET_FOLDER = _any_of(".ssh .gnupg .aws .azure .kube .docker .secrets")
_RUNS_LATER = _any_of("""
    .git .hg .githooks .husky .pre-commit-config.yaml .github .gitlab-ci.yml .wuu .mcp.json .vscode
    .devcontainer .ipython .jupyter jupyter_*config.* .rprofile .venv site-packages *.pth
    sitecustomize.py usercustomize.py
""")


class Confinement:
    """A session's folder, less wuu's home. All the paths that it gives have no links in them."""

    def __init__(self, folder: str, home: str) -> None:
        self.folder = Path(os.path.realpath(folder))
        self._home = Path(os.path.realpath(home))
        self._user_home = os.path.realpath(os.path.expanduser("~"))  # noqa: PTH111
        self._in_worktree = self.folder.parent == self._home / "worktrees"
        # By identity, which also catches hard links, mounts and another letter case. These are
        # never opened: closing any descriptor of the store would drop SQLite's locks.
        self._private: set[tuple[int, int]] = set()
        for path in (self._home, *self._home.iterdir()):
            with suppress(OSError):
                self._private.add(_identity(path.stat()))

    def resolve(self, path: str) -> Path:
        if len(path) > PATH_CHARACTERS:
            raise Refused(f"A path may have {PATH_CHARACTERS:,} characters.")
        # A tilde is not expanded, so that the name of a resolved path resolves to that path again.
        if not path or "\0" in path or Path(path).parts[:1] == ("~",):
            raise Refused(f"{path!r} is not a path. Give one relative to the workspace.")
        real = Path(os.path.realpath(self._spelled(path)))
        # `realpath` gives up at a loop of links, and leaves the links after it unresolved.
        if Path(os.path.realpath(real)) != real:
            raise Refused(f"{path} leads through a loop of links.")
        inside = real.is_relative_to(self.folder)
        for each in (real, *real.parents):
            if inside and self._in_worktree and each == self.folder:
                break
            with suppress(OSError):
                if self.is_private(each.stat()):
                    raise Refused(f"{path} is part of wuu's own data, which no tool may touch.")
        if not inside:
            raise Refused(f"{path} leads outside the workspace, {self.folder}.")
        return real

    def name(self, real: Path) -> str:
        return real.relative_to(self.folder).as_posix()

    def is_private(self, status: os.stat_result) -> bool:
        return _identity(status) in self._private

    def is_secret_entry(self, parent: str, name: str, is_folder: bool) -> bool:
        if name.startswith(".") and parent == self._user_home:
            return True
        if is_folder:
            return bool(_SECRET_FOLDER.match(name))
        return bool(_SECRET_FILE.match(name)) and not _HARMLESS_FILE.match(name)

    def is_secret(self, path: str, real: Path) -> bool:
        return any(
            self.is_secret_entry(str(each.parent), each.name, each.is_dir())
            # The address of a remote often holds a token.
            or (each.parent.name.lower(), each.name.lower()) == (".git", "config")
            for each in self._steps(path, real)
        )

    def runs_later(self, path: str, real: Path) -> bool:
        """Whether some program runs what is written here without being told to."""
        return any(_RUNS_LATER.match(each.name) for each in self._steps(path, real))

    def _steps(self, path: str, real: Path) -> list[Path]:
        """Each level below the folder, both as it was asked for and as it really is."""
        return [
            each
            for end in (Path(os.path.normpath(self._spelled(path))), real)
            if end.is_relative_to(self.folder)
            for each in (end, *end.parents)[: len(end.parts) - len(self.folder.parts)]
        ]

    def _spelled(self, path: str) -> Path:
        """A model cannot see whether the accents in a name are composed."""
        forms = (path, unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path))
        existing = (form for form in forms if os.path.lexists(self.folder / form))
        return self.folder / next(existing, path)


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino
