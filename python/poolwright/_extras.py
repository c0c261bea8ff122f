"""Packages that only some methods need."""

import importlib.util


def is_installed(package: str) -> bool:
    return importlib.util.find_spec(package) is not None


def need(package: str, user: str, *, extra: str) -> None:
    if not is_installed(package):
        message = f"{user} needs {package}: install it, or the extra poolwright[{extra}]"
        raise ModuleNotFoundError(message, name=package)
