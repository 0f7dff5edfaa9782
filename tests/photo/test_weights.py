"""Fetching and finding the weights, against a local stand-in for the hub."""

import hashlib
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from handful.engine.errors import HandfulError
from handful.engine.photo.mask import weights
from handful.engine.photo.mask.weights import (
    MissingWeights,
    fetch_weights,
    find_classifier,
    find_weights,
    require_weights,
)

CONTENT = bytes(range(256)) * 12_000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, {name.lower() for name in self.headers}))
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if self.server.ranges else 0
        status = self.server.statuses.pop(0) if self.server.statuses else self.server.status
        self.server.starts.append(start)
        self.send_response(206 if start and status == 200 else status)
        self.send_header("Content-Length", str(len(CONTENT) - start))
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(self.server.body[start:][: self.server.most])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.status, server.body = [], 200, CONTENT
        server.ranges, server.starts, server.statuses, server.most = True, [], [], None
        for name in ("HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "usual"))
        monkeypatch.setattr(weights, "user_cache_path", lambda *_, **__: tmp_path / "usual" / "handful")
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("HANDFUL_CACHE", str(tmp_path / "cache"))
        for name in ("SAM", "CLASSIFIER"):
            small = replace(getattr(weights, name), size=len(CONTENT), sha256=hashlib.sha256(CONTENT).hexdigest())
            monkeypatch.setattr(weights, name, small)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def cached_files():
    return list(weights.cache_folder().glob("*"))


def test_the_files_are_fetched_once_by_name_with_progress(hub):
    shares = []
    path = fetch_weights(lambda share, _: shares.append(share))
    assert path.read_bytes() == CONTENT and set(cached_files()) == {path, find_classifier()}
    assert len(shares) > 1 and shares == sorted(shares) and shares[-1] == 1
    assert fetch_weights() == find_weights() == require_weights() == path
    [(asked, headers), (asked_next, _)] = hub.asked
    assert asked_next == f"/timm/resnet50.a1_in1k/resolve/{weights.CLASSIFIER.revision}/model.safetensors"
    assert asked == f"/facebook/sam2.1-hiera-tiny/resolve/{weights.SAM.revision}/model.safetensors"
    assert headers <= {"host", "user-agent", "accept", "accept-encoding", "connection"}


@pytest.mark.parametrize(
    ("status", "body"), [(200, CONTENT[:1_500_000]), (200, CONTENT[::-1]), (404, b"")], ids=["cut", "wrong", "absent"]
)
def test_a_failed_download_gives_no_weights(hub, status, body):
    hub.status, hub.body = status, body
    with pytest.raises(HandfulError, match="again"):
        fetch_weights()
    assert find_weights() is None


def test_no_network(hub, monkeypatch):
    def refuse(*_, **__):
        raise weights.requests.ConnectionError

    monkeypatch.setattr(weights.requests, "get", refuse)
    with pytest.raises(HandfulError, match="check the connection"):
        fetch_weights()
    assert find_weights() is None


def cancel_halfway_through_sam():
    def cancel(share, _):
        if share > 0.25:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fetch_weights(cancel)
    assert find_weights() is None
    (part,) = cached_files()
    return part


@pytest.mark.parametrize("ranges", [True, False], ids=["resumed", "the server cannot"])
def test_a_cancelled_download_goes_on_from_where_it_stopped(hub, ranges):
    size, hub.ranges = cancel_halfway_through_sam().stat().st_size, ranges
    assert fetch_weights().read_bytes() == CONTENT
    assert size > len(CONTENT) / 2 and hub.starts == [0, size * ranges, 0]
    assert len(cached_files()) == 2


def test_a_dropped_connection_is_opened_again_and_a_failure_keeps_what_came(hub):
    hub.most, hub.statuses = 1 << 20, [200, 200, 503]
    with pytest.raises(HandfulError, match="HTTP status 503"):
        fetch_weights()
    assert fetch_weights().read_bytes() == CONTENT
    assert hub.starts[:4] == [0, 1 << 20, 2 << 20, 2 << 20]


@pytest.mark.parametrize("contents", [b"wrong", CONTENT[::-1], CONTENT * 2], ids=["short", "whole", "long"])
def test_a_spoiled_part_is_downloaded_afresh(hub, contents):
    cancel_halfway_through_sam().write_bytes(contents)
    assert fetch_weights().read_bytes() == CONTENT


def test_two_downloads_at_once_both_end_well(hub):
    others = []

    def start_another(share, _):
        if share > 0.25 and not others:
            others.append(fetch_weights())

    assert [fetch_weights(start_another)] == others
    assert require_weights().read_bytes() == find_classifier().read_bytes() == CONTENT


def in_hub_cache(cache, model, revision=None):
    return cache / f"models--{model.model.replace('/', '--')}/snapshots/{revision or model.revision}/model.safetensors"


@pytest.mark.parametrize(("variable", "below"), [("HF_HOME", "hub"), ("HF_HUB_CACHE", "")])
def test_the_files_go_into_a_chosen_hugging_face_cache(hub, monkeypatch, tmp_path, variable, below):
    monkeypatch.delenv("HANDFUL_CACHE")
    monkeypatch.setenv(variable, str(tmp_path / "big disk"))
    assert fetch_weights() == find_weights() == in_hub_cache(tmp_path / "big disk" / below, weights.SAM)
    assert find_classifier(find_weights()) == in_hub_cache(tmp_path / "big disk" / below, weights.CLASSIFIER)
    assert not cached_files()


def test_what_other_programs_downloaded_is_used_offline(hub, monkeypatch, tmp_path):
    monkeypatch.delenv("HANDFUL_CACHE")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    cache = tmp_path / "usual" / "huggingface" / "hub"
    older, *paths = (
        in_hub_cache(cache, *each) for each in [(weights.SAM, "0"), (weights.SAM, "1"), (weights.CLASSIFIER,)]
    )
    for path in (older, *paths):
        path.parent.mkdir(parents=True)
        path.write_bytes(CONTENT[::-1] if path == older else CONTENT)
    assert [fetch_weights(), find_classifier()] == paths
    assert fetch_weights(folder=tmp_path / "extension") == paths[0]


def test_weights_in_handfuls_own_cache_are_found_with_hf_home_set(hub, monkeypatch, tmp_path):
    monkeypatch.delenv("HANDFUL_CACHE")
    path = fetch_weights()
    assert path == tmp_path / "usual" / "handful" / "sam2.1-hiera-tiny" / "model.safetensors"
    monkeypatch.setenv("HF_HOME", str(tmp_path / "big disk"))
    assert fetch_weights() == path and len(hub.asked) == 2


@pytest.mark.parametrize("value", ["1", "true"])
def test_offline_nothing_is_asked_for(hub, monkeypatch, value):
    monkeypatch.setenv("HF_HUB_OFFLINE", value)
    with pytest.raises(HandfulError, match="HF_HUB_OFFLINE is set"):
        fetch_weights()
    assert not hub.asked


def test_a_damaged_file_is_refused_and_then_replaced(hub):
    fetch_weights().write_bytes(CONTENT[:100])
    with pytest.raises(MissingWeights, match="damaged"):
        require_weights()
    assert fetch_weights().read_bytes() == CONTENT


def test_the_classifier_is_found_beside_sam_and_fetched_alone_if_only_it_is_damaged(hub, tmp_path):
    sam = fetch_weights(folder=tmp_path / "mine")
    assert find_classifier() is None
    assert find_classifier(sam) == find_classifier(sam.parent) == sam.with_name(weights.CLASSIFIER.file)
    find_classifier(sam).write_bytes(CONTENT[:100])
    assert find_classifier(sam) is None
    fetch_weights(folder=sam.parent)
    assert find_classifier(sam) and len(hub.asked) == 3


def test_finding_uses_no_network_and_prefers_the_chosen_folder(hub, tmp_path):
    assert find_weights() is None and find_weights(tmp_path) is None
    with pytest.raises(MissingWeights, match=r"handful fetch.*or give a mask"):
        require_weights()
    assert not hub.asked
    assert fetch_weights() == find_weights(tmp_path)
    chosen = tmp_path / "model.safetensors"
    chosen.write_bytes(CONTENT)
    assert find_weights(tmp_path) == find_weights(chosen) == chosen


def test_the_command_reports_a_failure_in_one_line(hub):
    hub.status, hub.body = 503, b""
    result = subprocess.run([sys.executable, "-m", "handful.cli", "fetch"], capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "try again" in result.stderr
