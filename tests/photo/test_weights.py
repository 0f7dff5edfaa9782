"""Fetching and finding the weights, against a local stand-in for the hub."""

import hashlib
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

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
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.status, server.body = [], 200, CONTENT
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
def test_a_failed_download_leaves_nothing(hub, status, body):
    hub.status, hub.body = status, body
    with pytest.raises(HandfulError, match="again"):
        fetch_weights()
    assert not cached_files()


def test_no_network(hub, monkeypatch):
    def refuse(*_, **__):
        raise weights.requests.ConnectionError

    monkeypatch.setattr(weights.requests, "get", refuse)
    with pytest.raises(HandfulError, match="check the connection"):
        fetch_weights()
    assert not cached_files()


def test_cancelling_leaves_nothing(hub):
    def cancel(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fetch_weights(cancel)
    assert not cached_files()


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
