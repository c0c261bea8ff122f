"""The notebook view and the report, as text and in a browser."""

import html
import re
import sys

import matplotlib as mpl
import pytest

import poolwright as pw
from browser import chromium
from poolwright._cli import main
from poolwright._results import _Result
from results import KINDS, ODD_NAMES, result
from support import MANIFESTS, run


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as opened:
        yield opened


@pytest.fixture
def visit(browser, tmp_path):
    def visit(page):
        path = tmp_path / f"{len([*tmp_path.iterdir()])}.html"
        path.write_text(page, encoding="utf-8")
        return browser.visit(path)

    return visit


def test_every_class_of_result_is_tried():
    classes = {kind for name in pw.__all__ if isinstance(kind := getattr(pw, name), type)}
    assert {type(result(kind)) for kind in KINDS} == {kind for kind in classes if issubclass(kind, _Result)}


@pytest.mark.parametrize("kind", KINDS)
def test_the_notebook_view_has_every_word_of_the_tables(kind):
    markup = re.sub(r"</?span[^>]*>", "", result(kind)._repr_html_())
    shown = set(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())
    missing = {word for word in str(result(kind)).split() if word not in shown}
    assert {word for word in missing if word.strip("-─_▁▂▃▄▅▆▇█")} <= {"-o", "json"}


def test_a_long_table_is_folded_and_in_a_notebook_cut_short():
    many = pw.inspect(pw.Workload(f"w{k:03}", cpu=1) for k in range(510))
    view = many._repr_html_()
    assert '<summary class="pw-title">Workloads</summary>' in view
    assert ("w499" in view, "w500" in view, "and 10 more: see to_pandas()" in view) == (True, False, True)
    assert "w509" in many.to_html()


def test_the_report_is_the_same_in_another_process_whatever_the_users_style(folder):
    done = run("plan", "in", "-o", "html", PYTHONHASHSEED="7")
    with mpl.rc_context({"font.size": 30, "text.color": "red", "svg.fonttype": "path"}):
        assert (done.returncode, done.stderr, done.stdout) == (0, "", pw.plan("in").to_html())
    assert done.stdout.count("<figure><svg") == 2
    assert not re.search(r"https?:|<script", done.stdout)


def test_without_matplotlib_the_report_has_its_tables_and_says_what_is_missing(folder, monkeypatch, capfd):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert main(["plan", "in", "-o", "html"]) == 0
    page, said = capfd.readouterr()
    assert "poolwright[plot]" in said
    assert ("g5.xlarge" in page, "poolwright[plot]" in page, "<figure" in page) == (True, True, False)
    assert 'class="pw-marks"' in result("usage").to_html()
    assert main(["inspect", "in", "-o", "html"]) == 0
    assert "matplotlib" not in "".join(capfd.readouterr())  # It would have had no picture.


def test_the_browser_notices_requests_and_errors(visit):
    seen = visit("<img src=absent.png><script>console.error('oh')</script>")
    assert [url.rpartition("/")[2] for url in seen.requests] == ["absent.png"]
    assert any(one.get("type") == "error" for one in seen.complaints)


@pytest.mark.parametrize(
    ("kind", "pictures"), [("plan", 2), ("selection", 1), ("report", 0), ("service", 5), ("usage", 2)]
)
def test_a_report_opens_with_no_request_and_no_complaint(browser, visit, kind, pictures):
    seen = visit(result(kind).to_html())
    assert (seen.requests, seen.complaints) == ([], [])
    heights = browser.value("[...document.querySelectorAll('figure svg')].map(one => one.clientHeight)")
    assert [height > 50 for height in heights] == [True] * pictures
    ids = browser.value("[...document.querySelectorAll('[id]')].map(one => one.id)")
    assert len(ids) == len({*ids})


def test_a_workload_named_script_stays_text(browser, visit):
    seen = visit(result("odd names").to_html())
    assert (seen.requests, seen.complaints) == ([], [])
    assert browser.value("document.querySelectorAll('script, img').length") == 0
    for place in ("table", "figure svg"):
        shown = browser.value(f"document.querySelector('{place}').textContent")
        assert [name for name in ODD_NAMES if f"default/{name}" not in shown] == []


def test_the_pictures_text_follows_a_dark_page(browser, visit):
    visit(result("plan").to_html())
    colours = set()
    for scheme in ("dark", "light"):
        browser.call(
            "Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}]
        )
        ink = browser.value("getComputedStyle(document.body).color")
        fills = browser.value("[...document.querySelectorAll('text')].map(one => getComputedStyle(one).fill)")
        assert {*fills} == {ink}
        colours.add(ink)
    assert len(colours) == 2


def test_the_notebook_view_takes_the_hosts_colour_and_leaves_the_host_alone(browser, visit):
    host = "<body style='color: #eee'><section><table><tr><th>a<td>b</table><ul><li>c</ul></section>"
    styles = """[...document.querySelectorAll('body > section, body > section *')].map(one => {
        const style = getComputedStyle(one);
        return [...style].map(key => style.getPropertyValue(key)).join();
    })"""
    visit(host)
    alone = browser.value(styles)
    visit(host + pw.plan(MANIFESTS)._repr_html_())
    assert browser.value(styles) == alone
    assert (
        browser.value("getComputedStyle(document.querySelector('.poolwright td')).color")
        == "rgb(238, 238, 238)"
    )
