"""What all results share. Money is US dollars. `cpu` is in thousandths, other resources in whole units."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, overload

from ._layout import Screen, Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import FigureBase


@dataclass(frozen=True, slots=True)
class CatalogSummary:
    """Where the prices came from."""

    name: str
    cloud: str
    region: str | None
    price_date: str | None  #: ``YYYY-MM-DD``.
    stale: bool  #: Whether that is over 90 days ago.


@dataclass(frozen=True, slots=True)
class NotModelled:
    """Something in the input that could change the answer, and that the model leaves out."""

    object: str | None
    field: str | None
    message: str
    file: str | None
    line: int | None
    column: int | None


@dataclass(frozen=True, slots=True, kw_only=True)
class _Result:
    _shows_every_note: ClassVar[bool] = False

    catalog: CatalogSummary
    assumptions: tuple[str, ...]
    not_modelled: tuple[NotModelled, ...]
    _json: str = field(repr=False, compare=False)

    def to_json(self) -> str:
        """The result as the command line prints it with ``-o json``."""
        return self._json

    def __str__(self) -> str:
        """The result as the command line's tables."""
        from ._render import text_of

        return text_of(self, Screen())

    def _sections(self, screen: Screen) -> Iterator[Section]:
        """Its own tables. Each result imports them on first use, as they import the result."""
        raise NotImplementedError

    def to_html(self) -> str:
        """The page that ``-o html`` writes. It has pictures if matplotlib is installed."""
        from ._page import page

        return page(self)

    def to_pandas(self, table: str | None = None) -> Any:
        """The main table as a DataFrame, or the list at a path such as ``"log.jobs"``. Dollars are floats."""
        from ._records import table_of
        from ._sheets import frame_of

        return frame_of(table_of(self, table))

    @overload
    def plot(self, *, figure: "FigureBase | None" = None) -> "dict[str, Axes]": ...
    @overload
    def plot(self, picture: str, *, figure: "FigureBase | None" = None) -> "Axes": ...
    @overload
    def plot(self, picture: str | None = None, *, ax: "Axes") -> "Axes": ...
    def plot(
        self, picture: str | None = None, *, ax: "Axes | None" = None, figure: "FigureBase | None" = None
    ) -> "Axes | dict[str, Axes]":
        """Draws one picture and returns its Axes, or draws them all and returns their Axes by name.

        Args:
            picture: Such as ``"cost"``. By default all of them, or the first if `ax` is given.
            ax: Where to draw one picture.
            figure: An empty figure or subfigure to draw on. By default a new one of pyplot's.

        Raises:
            ValueError: If this result has no such picture. The message lists those that it has.
        """
        from ._plots import draw

        return draw(self, picture, ax, figure)

    def _repr_html_(self) -> str:
        from ._html import fragment

        return fragment(self)

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        """IPython would otherwise show, and notebooks save, a `repr` that can run to megabytes."""
        return {"text/plain": str(self)}


class Asked(NamedTuple):
    """What a result was made from, so that Pulumi's components can size their pools for the same work."""

    sources: Sequence[tuple[bytes, bytes | None]]
    reading: str  #: The options of reading, as JSON.
