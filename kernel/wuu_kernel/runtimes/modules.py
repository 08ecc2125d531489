"""Loads a plugin's Python from source, under a name that no other generation has."""

import importlib.util
import itertools
import linecache
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from wuu_kernel.errors import PluginError
from wuu_kernel.guest.guest import Setup

_PREFIX = "wuu_generation_"
_numbers = itertools.count(1)


class Modules:
    """The folder of `entry` is a package, so that relative imports reach the files beside it."""

    def __init__(self, entry: Path) -> None:
        self._entry = entry
        self._package = f"{_PREFIX}{next(_numbers)}"

    def load(self) -> Setup:
        if _Finder not in sys.meta_path:
            sys.meta_path.insert(0, _Finder)
        spec = importlib.util.spec_from_file_location(
            self._package,
            self._entry,
            loader=_SourceOnly(self._package, str(self._entry)),
            submodule_search_locations=[str(self._entry.parent)],
        )
        assert spec and spec.loader
        sys.modules[self._package] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return setup_of(module)

    def unload(self) -> None:
        for name in list(sys.modules):
            if name.partition(".")[0] == self._package:
                del sys.modules[name]
        for cache in (sys.path_importer_cache, linecache.cache):
            for path in list(cache):
                if str(path).startswith(str(self._entry.parent)):
                    cache.pop(path, None)


def setup_of(module: ModuleType) -> Setup:
    setup: Setup | None = getattr(module, "setup", None)
    if not callable(setup):
        raise PluginError(f"{Path(module.__file__ or '').name} has no function setup(ctx).")
    return setup


class _SourceOnly(SourceFileLoader):
    """Bytecode is not hashed with the package, so none is read or written."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


class _Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None, /
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith(_PREFIX) else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _SourceOnly(name, spec.loader.path)
        return spec
