"""Faults in the input."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One fault: where it is, what is wrong and what to do."""

    code: str  #: Stable, such as ``bad-quantity``.
    message: str
    remedy: str | None
    file: str | None
    line: int | None
    column: int | None
    object: str | None  #: Such as ``Job "llama"``.
    field: str | None
    text: str  #: All of the above, as the command line prints it.

    def __str__(self) -> str:
        return self.text


class InputError(ValueError):
    """The input cannot be used. There is a diagnostic for each object at fault."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def refusal(
    code: str, message: str, remedy: str, *, file: str | None = None, field: str | None = None
) -> InputError:
    """For a fault found before the library is called, worded as the library would."""
    head = (f"{file}: " if file else "") + f"error[{code}]:" + (f" {field}:\n  " if field else " ")
    return InputError(
        [Diagnostic(code, message, remedy, file, None, None, None, field, f"{head}{message}; {remedy}")]
    )
