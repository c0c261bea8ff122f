"""What all components share: how children are named, made and overridden."""

from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from typing import Any, TypeAlias, TypeVar

import pulumi

#: Arguments by child. A key may be a shell pattern, and the argument ``opts`` takes ResourceOptions.
Overrides: TypeAlias = Mapping[str, Mapping[str, Any]]
Child = TypeVar("Child", bound=pulumi.Resource)


def plain(**arguments: object) -> None:
    """Refuses Outputs in arguments that decide which children exist, or how they are put together."""
    for name, value in arguments.items():
        if _holds_output(value):
            raise TypeError(
                f"`{name}` must be a plain value, not an Output: it is needed during the first preview, "
                "when Outputs are unknown. Write it out, or read it from pulumi.Config"
            )


def _holds_output(value: object) -> bool:
    if isinstance(value, Mapping):
        return any(map(_holds_output, [*value, *value.values()]))
    if isinstance(value, list | tuple):
        return any(map(_holds_output, value))
    return isinstance(value, pulumi.Output)


def custom_resource(manifest: Mapping[str, Any]) -> dict[str, Any]:
    """Arguments for a CustomResource, without what a server wrote if the manifest is from a dump."""
    metadata = manifest["metadata"]
    return {
        "api_version": manifest["apiVersion"],
        "kind": manifest["kind"],
        "metadata": {key: metadata[key] for key in ("name", "labels", "annotations") if metadata.get(key)},
        "spec": manifest["spec"],
    }


def _pruned(value: Any) -> Any:
    """The SDKs send a nested None as null, where they would leave out an argument."""
    if isinstance(value, dict):
        return {key: _pruned(item) for key, item in value.items() if item is not None}
    return [*map(_pruned, value)] if isinstance(value, list) else value


def _merged(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings merge, and anything else replaces."""
    result = dict(ours)
    for key, value in theirs.items():
        both = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = _merged(result[key], value) if both else value
    return result


class Component(pulumi.ComponentResource):
    """A child's Pulumi name is the component's, a hyphen and its key. Tokens and keys are public API."""

    children: dict[str, pulumi.Resource]  #: By key.

    def __init__(
        self, token: str, name: str, overrides: Overrides | None, opts: pulumi.ResourceOptions | None
    ) -> None:
        plain(name=name)
        given = {} if overrides is None else overrides
        plain(overrides=list(given) if isinstance(given, Mapping) else given)
        if not isinstance(given, Mapping) or not all(isinstance(one, Mapping) for one in given.values()):
            raise TypeError(
                "`overrides` must map each child's key to a plain dict of its arguments; "
                "only the values in that may be Outputs"
            )
        super().__init__(token, name, None, opts)
        self._prefix = name
        self._overrides = given
        self.children = {}

    def _child(
        self,
        kind: Callable[..., Child],
        key: str,
        opts: pulumi.ResourceOptions | None = None,
        /,
        **arguments: Any,
    ) -> Child:
        if key in self.children:
            raise ValueError(f'"{self._prefix}" would have two children called "{key}"; rename a pool')
        options = pulumi.ResourceOptions.merge(pulumi.ResourceOptions(parent=self), opts)
        for pattern, override in self._overrides.items():
            if fnmatchcase(key, pattern):
                options = pulumi.ResourceOptions.merge(options, override.get("opts"))
                arguments = _merged(arguments, {**override, "opts": None})
        self.children[key] = child = kind(f"{self._prefix}-{key}", opts=options, **_pruned(arguments))
        return child

    def _done(self, **outputs: object) -> None:
        for pattern in self._overrides:
            if not any(fnmatchcase(key, pattern) for key in self.children):
                raise ValueError(
                    f'the override "{pattern}" matches no child of "{self._prefix}"; '
                    f"its children are {', '.join(self.children)}"
                )
        self.register_outputs(outputs)
