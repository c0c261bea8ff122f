import argparse
import base64
import contextlib
import datetime
import email.utils
import gzip
import json
import pickle
import shutil
import socket
import ssl
import subprocess
import sys
import time
from collections import defaultdict
from urllib.parse import quote

import pytest

import real_prometheus as real
from control_plane.api import HOST
from control_plane.servers import certify
from mock_prometheus import data, failure, matrix, response, serving
from poolwright import InputError, Prometheus, _http, _prometheus, _prometheus_server, usage
from poolwright._prometheus_arguments import PROMETHEUS_FLAGS, TOKEN_VARIABLE, add_prometheus, prometheus_of
from real_prometheus import prometheus_url  # noqa: F401
from support import run

UNUSED = f"http://{HOST}:1"  # For objects that are made, and never read.
SECRET = "k3y/with+odd&marks=="
TOO_MANY = failure(422, "execution", "query processing would load too many samples into memory")


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that the client would have slept."""
    found = []
    monkeypatch.setattr(_prometheus_server, "sleep", found.append)
    monkeypatch.delenv(TOKEN_VARIABLE, raising=False)
    return found


@pytest.fixture
def serve():
    with contextlib.ExitStack() as servers:
        yield lambda *answers, **options: servers.enter_context(serving(*answers, **options))


@pytest.fixture
def url(request):
    return request.getfixturevalue("prometheus_url")


def fetch(url, **options):
    return list(Prometheus(url, **{"start": 0, "end": 60, "queries": "up", **options}).replies())


def refused(url, **options):
    with pytest.raises(InputError) as caught:
        fetch(url, **options)
    return caught.value


def samples_of(replies):
    found = defaultdict(list)
    for _, reply in replies:
        for one in json.loads(reply)["data"]["result"]:
            found[frozenset(one["metric"].items())] += [(at, float(value)) for at, value in one["values"]]
    return found


def times_of(replies):
    return [at for at, _ in samples_of(replies)[frozenset({("gpu", "0")})]]


def parsed(*argv):
    parser = argparse.ArgumentParser()
    add_prometheus(parser)
    return prometheus_of(parser.parse_args([*map(str, argv)]))


# A real server.

ALL_STORED = {frozenset(labels.items()): samples for labels, samples in real.series()}
UNREAD = ("FB_FREE", "FB_RESERVED")


def test_a_range_that_one_query_cannot_hold_arrives_whole(url):
    read = {key: one for key, one in ALL_STORED.items() if not dict(key)["__name__"].endswith(UNREAD)}
    assert samples_of(Prometheus(url, start=real.START, end=real.END).replies()) == read

    whole = f"{url}/api/v1/query_range?query=up&start={real.START}&end={real.END}&step={real.STEP}"
    unsplit = _http.get(whole, {}, tls=None, seconds=120, most_bytes=1000)
    assert unsplit.status == 400
    assert b"exceeded maximum resolution of 11,000 points" in unsplit.body


def test_usage_of_the_real_server(url):
    done = run("usage", "--prometheus", url, "--start", real.START, "--end", real.END, "-o", "json")
    assert (done.returncode, done.stderr) == (0, "")
    found = usage(Prometheus(url, start=real.START, end=real.END))
    assert found.to_json() == done.stdout
    figures = [(g.uuid, g.gpu_hours, g.idle_gpu_hours, g.unallocated_gpu_hours) for g in found.gpus]
    assert figures == [("GPU-0", 96, 48, 0), ("GPU-1", 72, 0, 48)]
    assert [gpu.mean_utilization for gpu in found.gpus] == pytest.approx([0.45, 0.4 / 3], abs=1e-6)
    peaks = {one.name: one.peak_memory_mib for one in found.workloads}
    assert peaks == {"ml/train": 30_000, "ml/tune": 10_000, "web/notebook": 2_000}


def test_usage_says_that_the_real_server_has_nothing_in_the_range(url):
    done = run("usage", "--prometheus", url, "--end", real.START - 3600, "--last", "3h")
    assert done.returncode == 2
    assert done.stderr.count("matched nothing") == 1


def test_the_command_shows_a_servers_error_and_not_the_token(serve):
    server = serve(failure(403, "forbidden", f"no access for {SECRET}"))
    done = run("usage", "--prometheus", server.url, **{TOKEN_VARIABLE: SECRET})
    assert done.returncode == 2
    assert "no access for [hidden]" in done.stderr
    assert SECRET not in done.stdout + done.stderr


def test_a_range_over_the_real_sample_cap_is_halved(url):
    replies = fetch(url, start=real.START, end=real.END, queries='{__name__=~"DCGM.*"}')
    assert samples_of(replies) == ALL_STORED
    # Ten series pass 25,000 samples at 2,500 points. So 11,000 is halved three times, to 1,375.
    assert "2023-11-15T01:00:00Z to 2023-11-15T12:27:00Z" in replies[1][0]


@pytest.mark.parametrize(
    ("labels", "pods"),
    [
        ({"exported_namespace": "ml"}, {"train-0", "tune-0"}),
        ({"exported_namespace": ["ml", "web"], "gpu": "0"}, {"train-0", "notebook-0"}),
        ({"exported_pod": ""}, {None}),
        ({"note": real.NOTE}, {"tune-0", None}),
        ({"note": [real.NOTE, "other"]}, {"tune-0", None}),
        ({"exported_pod": ["t.*", "train-0|tune-0"]}, set()),
    ],
)
def test_label_values_are_text_to_the_real_server(url, labels, pods):
    found = samples_of(Prometheus(url, end=real.END, last="4d", step="1h", labels=labels).replies())
    assert {dict(series).get("exported_pod") for series in found} == pods


def test_the_real_servers_errors_are_shown(url):
    assert '400 Bad Request: "bad_data: 1:5: parse error' in str(refused(url, queries="sum(]"))
    assert "404 page not found" in str(refused(url.removesuffix(real.PREFIX)))


# Ranges.


@pytest.mark.parametrize("points", [1, 2, 120, 121, 11_120, 11_121, 30_000])
def test_each_point_is_asked_for_once(serve, points):
    server = serve(data)
    replies = fetch(server.url, start=1000, end=1000 + 7 * (points - 1) + 6, step=7)
    assert times_of(replies) == list(range(1000, 1000 + 7 * points, 7))
    assert max(len(request.times) for request in server.requests) <= 11_000


def test_replies_are_fetched_as_they_are_read_and_in_time_order(serve):
    server = serve(data)
    replies = Prometheus(server.url).replies()
    assert server.requests == []
    next(replies)
    assert len(server.requests) == 1
    list(replies)
    starts = [request.times[0] for request in server.requests]
    assert starts == sorted(starts)
    assert server.requests[-1].times[-1] - starts[0] == 7 * 86_400
    assert len({request.form["query"] for request in server.requests}) == 3


def test_replies_stay_small_when_series_appear_midway(serve, monkeypatch):
    monkeypatch.setattr(_prometheus, "_AIM_BYTES", 20_000)
    monkeypatch.setattr(_prometheus, "_MOST_BYTES", 60_000)
    server = serve(lambda asked: response(200, matrix(asked.times, 1 if asked.times[-1] < 200 else 20)))
    replies = fetch(server.url, end=2999, step=1)
    assert times_of(replies) == list(range(3000))
    sizes = [len(reply) for _, reply in replies]
    assert max(sizes) <= 60_000
    assert sizes[-2] == pytest.approx(20_000, rel=0.1)


def test_a_sample_cap_is_met_once_and_then_kept_to(serve, waits):
    server = serve(lambda asked: TOO_MANY if len(asked.times) > 40 else data(asked))
    assert times_of(fetch(server.url, end=129, step=1)) == list(range(130))
    assert [len(request.times) for request in server.requests] == [120, 60, 30, 30, 30, 30, 10]
    assert waits == []


def test_halving_ends_at_one_point(serve):
    server = serve(TOO_MANY)
    assert 'too many samples into memory"; even one point' in str(refused(server.url))
    assert [len(request.times) for request in server.requests] == [3, 2, 1]


@pytest.mark.parametrize(
    "options",
    [
        {"start": "2026-03-01", "end": "2026-03-01T01:30:00.25Z"},
        {"start": "2026-03-01T02:00:00+02:00", "end": "1772328600"},
        {"end": datetime.datetime(2026, 3, 1, 1, 30, tzinfo=datetime.timezone.utc), "last": "1h30m"},
        {"end": 1772328600.9, "last": datetime.timedelta(minutes=90), "step": "0.5m"},
    ],
)
def test_ways_to_give_a_range(options):
    shown = f"<Prometheus {UNUSED}, 2026-03-01T00:00:00Z to 2026-03-01T01:30:00Z every 30 s>"
    assert repr(Prometheus(UNUSED, **options)) == shown


@pytest.mark.parametrize(
    ("option", "value", "others"),
    [
        ("start", "yesterday", {}),
        ("start", 61, {"end": 60}),
        ("start", datetime.datetime(2026, 3, 1), {}),
        ("end", datetime.datetime(2026, 3, 1), {}),
        ("end", 1772328600000, {}),
        ("end", float("nan"), {}),
        ("last", "1d", {"start": 0}),
        ("last", "7 days ago", {}),
        ("last", 10**400, {}),
        ("step", 0, {}),
        ("step", 1.5, {}),
        ("timeout", -1, {}),
        ("retries", -1, {}),
        ("labels", {'a="b",c': "d"}, {}),
        ("labels", {"a": []}, {}),
        ("labels", {"a": "b"}, {"queries": "up"}),
        ("queries", " ", {}),
        ("token", "", {}),
        ("token", "a", {"headers": {"authorization": "b"}}),
        ("ca_file", __file__, {}),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_bad_option_is_named(option, value, others):
    with pytest.raises(InputError) as caught:
        Prometheus(UNUSED, **{option: value}, **others)
    assert [(one.code, one.field) for one in caught.value.diagnostics] == [("bad-option", option)]


# HTTP.


@pytest.mark.parametrize("suffix", ["/a/b", "/a/b/", "/a/b/api/v1", "/a/b/api/v1/query_range"])
def test_a_path_prefix_is_kept(serve, suffix):
    server = serve(data)
    [(name, _)] = fetch(server.url + suffix)
    assert server.requests[0].path == "/a/b/api/v1/query_range?query=up&start=0&end=60&step=30"
    assert name == f"{server.url}/a/b (up, 1970-01-01T00:00:00Z to 1970-01-01T00:01:00Z)"


def test_gzip_is_unpacked_but_not_without_limit(serve):
    server = serve(response(200, gzip.compress(matrix([0])), Content_Encoding="gzip"))
    assert fetch(server.url)[0][1] == matrix([0])
    assert server.requests[0].headers["Accept-Encoding"] == "gzip"
    server = serve(response(200, gzip.compress(bytes(10**6)) * 49, Content_Encoding="gzip"))
    assert "the reply is over 48 MB" in str(refused(server.url, end=0))


@pytest.mark.parametrize(
    "answer",
    [
        failure(503, "timeout", "query timed out"),
        response(502, "<html>Bad Gateway</html>"),
        response(429, Retry_After="soon"),
        b"",
        response(200, matrix([0]))[:-1],
        response(200, gzip.compress(matrix([0]))[:-9], Content_Encoding="gzip"),
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n9\r\n{}",
    ],
    ids=["busy", "proxy", "rate", "hung up", "cut", "cut gzip", "cut chunk"],
)
def test_what_may_pass_is_retried_a_bounded_number_of_times(serve, waits, answer):
    assert times_of(fetch(serve(answer, answer, answer, data).url)) == [0, 30, 60]
    assert waits == pytest.approx([0.875, 1.75, 3.5], rel=0.15)
    server = serve(answer)
    assert "(tried 3 times)" in str(refused(server.url, retries=2))
    assert len(server.requests) == 3


def test_retry_after_is_honoured_within_a_bound(serve, waits, monkeypatch):
    monkeypatch.setattr(_prometheus_server, "time", lambda: 1000)
    asked = ["7", email.utils.formatdate(1020, usegmt=True), "86400"]
    fetch(serve(*(response(429, Retry_After=wait) for wait in asked), data).url)
    assert waits == [7, 20, 60]


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        (
            failure(400, "bad_data", "no such function"),
            '400 Bad Request: "bad_data: no such function"; check',
        ),
        (failure(422, "execution", "many-to-many"), '"execution: many-to-many"'),
        (failure(200, "internal", "lost"), '"internal: lost"'),
        (response(401), "401 Unauthorized; give a token"),
        (response(403, '{"message": "no access"}'), '403 Forbidden: "no access"'),
        (response(403, "<head><style>p{}</style></head><h1>Not\n you</h1>"), '403 Forbidden: "Not you"'),
        (response(404, b"\x1b[2Jgone\xff" + b"x" * 9999), '"[2Jgone\ufffd' + "x" * 392 + '..."'),
        (response(200, "<p>Sign in</p>"), 'not with a whole result of Prometheus: "Sign in"'),
        (response(200, "not packed", Content_Encoding="gzip"), "Not a gzipped file"),
        (b"SSH-2.0\r\n", 'the request failed: "SSH-2.0"'),
    ],
    ids=range(10),
)
def test_what_will_not_pass_is_shown_at_once(serve, answer, shown):
    server = serve(answer)
    error = refused(server.url)
    assert shown in str(error)
    assert error.diagnostics[0].file.startswith(server.url)
    assert len(server.requests) == 1


def test_a_server_that_is_down():
    with socket.socket() as held:  # Bound, so that the port is nobody else's, but not listening.
        held.bind((HOST, 0))
        error = refused(f"http://{HOST}:{held.getsockname()[1]}")
    assert 'error[prometheus-unreachable]: the request failed: "Connection refused" (tried 4' in str(error)


def test_a_silent_server_times_out():
    with socket.create_server((HOST, 0)) as silent:
        error = refused(f"http://{HOST}:{silent.getsockname()[1]}", timeout=0.05, retries=1)
    assert "no whole reply came in 0.05 s (tried 2 times)" in str(error)


@pytest.mark.parametrize("head", [b"HTTP/1.1 200 OK\r\nServer: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_server_that_trickles_times_out(serve, head):
    def trickle(_):
        yield head
        for _ in range(3000):
            time.sleep(0.01)
            yield b" "

    assert "no whole reply came in 0.2 s" in str(refused(serve(trickle).url, timeout=0.2, retries=0))


def test_https_needs_a_trusted_certificate(serve, tmp_path):
    key, certificate = certify(shutil.which("openssl") or pytest.skip("needs openssl"), tmp_path)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    server = serve(data, tls=tls)
    assert "certificate is not trusted" in str(refused(server.url, token=SECRET))
    assert server.requests == []
    assert times_of(fetch(server.url, ca_file=certificate)) == [0, 30, 60]
    assert "it holds no certificate" in str(refused(server.url, ca_file=key))


def test_a_proxy_is_used_but_not_for_the_loopback_address(serve, monkeypatch):
    server, proxy = serve(data), serve(data)
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "")
    fetch(server.url)
    assert (len(server.requests), proxy.requests) == (1, [])
    monkeypatch.setattr(_http, "_is_loopback", lambda _: False)
    fetch(server.url)
    assert proxy.requests[0].path.startswith(server.url)


def test_importing_loads_no_network_code():
    program = (
        "import sys, poolwright._prometheus_arguments; print({'ssl', 'urllib.request'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


# Secrets.


def with_password(url):
    return url.replace("//", f"//me:{quote(SECRET, safe='')}@")


def assert_no_secret(error):
    assert (error.__cause__, error.__context__) == (None, None)
    for shown in (repr(error).encode(), pickle.dumps(error)):
        assert b"k3y" not in shown
        assert base64.b64encode(b"me:k3y") not in shown


def test_credentials_are_sent_and_not_shown(serve):
    server = serve(data)
    for source in (
        Prometheus(server.url, last=60, queries="up", token=f"{SECRET}\n", headers={"X-Scope-OrgID": "ml"}),
        Prometheus(with_password(server.url), last=60, queries="up"),
    ):
        assert "k3y" not in repr((source, *source.replies()))
        with pytest.raises(TypeError, match="cannot be pickled"):
            pickle.dumps(source)
    bearer, basic = (request.headers for request in server.requests)
    assert (bearer["Authorization"], bearer["X-Scope-OrgID"]) == (f"Bearer {SECRET}", "ml")
    assert basic["Authorization"] == "Basic " + base64.b64encode(f"me:{SECRET}".encode()).decode()


@pytest.mark.parametrize(
    "echo",
    [
        lambda said: failure(401, "denied", said),
        lambda said: response(401, json.dumps([said]).replace("/", "\\/")),
        lambda said: response(401, json.dumps({"error": said}).replace("k", "\\u006b")),
        lambda said: response(502, f"<p>{said.replace('&', '&amp;').replace('+', '&#43;')}</p>"),
        lambda said: response(400, quote(said, safe="")),
        lambda said: response(400, "x" * 383 + said),
        lambda said: f"{said}\r\n".encode(),
    ],
    ids=["JSON", "slashes", "escapes", "HTML", "URL", "at the cut", "status line"],
)
@pytest.mark.parametrize("way", ["token", "password", "header"])
def test_an_echoed_secret_is_masked(serve, echo, way):
    server = serve(lambda asked: echo(f"{asked.headers['Authorization'] or ''} {SECRET}"))
    options = {"token": {"token": SECRET}, "header": {"headers": {"X-Key": SECRET}}}.get(way, {})
    error = refused(with_password(server.url) if way == "password" else server.url, **options)
    assert "[hidden]" in str(error)
    assert_no_secret(error)


def test_a_secret_in_a_good_reply_is_masked_but_a_short_one_leaves_the_data_alone(serve):
    server = serve(response(200, matrix([30], warnings=[SECRET])))
    assert fetch(server.url, token=SECRET)[0][1] == matrix([30], warnings=["[hidden]"])
    assert times_of(fetch(server.url, token="3")) == [30]


@pytest.mark.parametrize(
    ("address", "options"),
    [
        (f"me:k3y@{HOST}:1", {}),
        (f"ftp://me:k3y@{HOST}:1", {}),
        (f"http://me:k3y/x@{HOST}:1", {}),
        (f"http://{HOST}:1/k3y@{HOST}:1", {}),
        (f"http://me:[k3y]@[{HOST}:1", {}),
        (f"{UNUSED}?token=k3y", {}),
        (UNUSED, {"token": "k3y\r\nHost: x"}),
        (UNUSED, {"headers": {"X-Key": "k3y\n"}}),
        (with_password(UNUSED), {"token": "k3y"}),
    ],
)
def test_malformed_credentials_are_not_quoted(address, options):
    with pytest.raises(InputError, match="bad-option") as caught:
        Prometheus(address, **options)
    assert_no_secret(caught.value)


def test_a_redirect_is_followed_only_within_the_origin(serve):
    server = serve(lambda asked: response(307, Location=f"/new{asked.path}"), data)
    assert times_of(fetch(server.url, token=SECRET)) == [0, 30, 60]
    assert server.requests[1].path.startswith("/new/api/")
    assert server.requests[1].headers["Authorization"] == f"Bearer {SECRET}"

    other = serve(data)
    error = refused(serve(response(302, Location=f"{other.url}/login?next=k3y")).url, token=SECRET)
    assert f'redirects to "{other.url}/login";' in str(error)
    assert other.requests == []
    assert "without end" in str(refused(serve(response(302, Location="/again")).url))


# The command line.


def test_flags_reach_the_server(serve, tmp_path, monkeypatch):
    server = serve(data)
    monkeypatch.setenv(TOKEN_VARIABLE, "from-variable")
    (tmp_path / "token").write_text("from-file\n")
    flags = ["--prometheus", server.url, "--end", 7200, "--last", "1h", "--step", "1m"]
    labels = ["--label", "a=x=y", "--label", "b=1.5", "--label", "b=2"]
    next(parsed(*flags, *labels, "--header", "X-Scope-OrgID=ml").replies())
    next(parsed(*flags, "--query", "up", "--token-file", tmp_path / "token").replies())
    first, second = server.requests
    assert first.form["query"] == r'DCGM_FI_DEV_GPU_UTIL{a="x=y",b=~"1\\.5|2"}'
    assert first.times == range(3600, 7201, 60)
    assert (first.headers["Authorization"], first.headers["X-Scope-OrgID"]) == ("Bearer from-variable", "ml")
    assert (second.form["query"], second.headers["Authorization"]) == ("up", "Bearer from-file")


def test_with_no_url_there_is_no_server():
    assert parsed() is None
    with pytest.raises(InputError, match="add --prometheus URL"):
        parsed("--last", "1d")


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("--token-file", "k3y"),
        ("--header", "X-Key: k3y"),
        ("--header", "Authorization=k3y"),
        ("--label", "k3y"),
    ],
)
def test_a_bad_flag_is_named_and_not_quoted(flag, value):
    with pytest.raises(InputError) as caught:
        parsed("--prometheus", UNUSED, flag, value)
    assert PROMETHEUS_FLAGS[caught.value.diagnostics[0].field] == flag
    assert_no_secret(caught.value)
