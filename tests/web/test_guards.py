import socket

import pytest

import docmt
from docmt.web.guards import api_key

KEY = "0123456789abcdef"


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "localhost.example", None])
def test_any_host_but_loopback_needs_a_key(monkeypatch, host):
    monkeypatch.delenv("DOCMT_API_KEY", raising=False)
    assert api_key("127.0.0.1") is api_key("::1") is api_key("localhost") is None
    with pytest.raises(docmt.InputError, match="DOCMT_API_KEY"):
        api_key(host)
    monkeypatch.setenv("DOCMT_API_KEY", "short")
    with pytest.raises(docmt.InputError, match="16 or more"):
        api_key(host)
    monkeypatch.setenv("DOCMT_API_KEY", f"{KEY}\n")
    assert api_key(host) == api_key("localhost") == KEY


def test_only_health_and_the_pages_are_open_without_the_key(serve):
    client = serve(key=KEY)
    paths = client.get("/openapi.json").json()["paths"]
    calls = [(method, path) for path in paths for method in paths[path] if path != "/healthz"]
    assert len(calls) == 6
    for given in ("", "Bearer", f"Bearer {KEY[:-1]}", "Bearer é", f"Basic {KEY}"):
        client.headers["Authorization"] = given
        assert {client.request(*call).status_code for call in calls} == {401}
    assert all(client.get(path).ok for path in ("/", "/docs", "/healthz"))
    client.headers["Authorization"] = f"Bearer {KEY}"
    assert client.translate("Hello.").ok


@pytest.mark.parametrize(
    "headers", [{"Origin": "http://example.org"}, {"Origin": "null"}, {"Host": "example.org:8080"}]
)
def test_without_a_key_other_sites_cannot_use_a_browser_to_call_it(shared_server, headers):
    assert shared_server.translate("Hello.", headers=headers).status_code == 403
    assert shared_server.translate("Hello.", headers={"Origin": shared_server.url}).ok


def test_a_port_that_is_taken_and_settings_for_files_are_refused_before_ray_starts():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(docmt.InputError, match="cannot listen"):
            docmt.serve(port=port)
        with pytest.raises(docmt.InputError, match="takes no notes"):
            docmt.serve(port=port, notes="notes.csv")
