import logging

import pytest

from faultbook.service.gate import MAX_BODY, MAX_UPLOAD

NEW_TYPE = {"url": "/api/v1/types", "json": {"name": "press"}}


@pytest.mark.parametrize("host", ["localhost:8000", "LOCALHOST", "127.0.0.1:8000", "[::1]:8000"])
def test_without_accounts_it_answers_to_loopback_names(client, host):
    assert client.post(**NEW_TYPE, headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "plant.example"},
        {"Host": "localhost.equipment.example"},
        {"Host": "127.0.0.1.equipment.example:8000"},
        {"Host": ""},
        {"X-Forwarded-For": "192.0.2.7"},
    ],
)
def test_without_accounts_other_names_and_proxies_are_refused(client, book, headers):
    assert client.get("/api/v1/types", headers=headers).status_code == 421
    assert client.post(**NEW_TYPE, headers=headers).status_code == 421
    assert not book.types()


def test_with_accounts_it_answers_to_any_name(client, token_of):
    headers = token_of("technician") | {"Host": "plant.example", "Origin": "https://plant.example"}
    assert client.post(**NEW_TYPE, headers=headers).status_code == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Origin": "http://localhost"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
        ({"Origin": "http://localhost"}, 200),
    ],
)
def test_a_browser_may_write_only_from_the_services_own_pages(client, book, headers, status):
    assert client.post(**NEW_TYPE, headers=headers).status_code == status
    assert bool(book.types()) == (status == 200)


@pytest.mark.parametrize("path", ["/", "/healthz", "/api/v1/types/none", "/no-such-page"])
def test_every_answer_forbids_inline_scripts_and_other_hosts(client, path):
    headers = client.get(path).headers
    assert headers["content-security-policy"].startswith("default-src 'none'; script-src 'self';")
    assert headers["x-content-type-options"] == "nosniff"


def bytes_read(client, path, declared=None, headers=None):
    """The status of a body that never ends, and how much of it the service took."""
    chunk, read, sent = b" " * 2**16, [], []
    headers = {"host": "localhost", "content-type": "application/json", **(headers or {})}
    headers |= {"content-length": str(declared)} if declared else {}

    async def receive():
        read.append(len(chunk))
        return {"type": "http.request", "body": chunk, "more_body": sum(read) < 2 * MAX_UPLOAD}

    async def send(message):
        sent.append(message)

    raw = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
    scope = {"type": "http", "method": "POST", "path": path, "query_string": b"", "headers": raw}
    client.portal.call(client.app, scope, receive, send)
    return sent[0]["status"], sum(read)


@pytest.mark.parametrize(("path", "limit"), [("/api/v1/types", MAX_BODY), ("/events", MAX_UPLOAD)])
def test_a_large_body_is_refused_unread_or_as_it_passes_the_limit(client, path, limit):
    assert bytes_read(client, path, declared=limit + 1) == (413, 0)
    assert bytes_read(client, path) == (413, limit + 2**16)


def test_an_upload_is_not_read_before_its_sender_is_known(client, token_of):
    assert bytes_read(client, "/events", headers=token_of("auditor")) == (403, 0)


def test_a_failure_is_logged_and_its_reason_is_not_sent(client, book, monkeypatch, caplog):
    def fail():
        raise RuntimeError("a private detail")

    monkeypatch.setattr(book, "types", fail)
    with caplog.at_level(logging.ERROR):
        assert "private" not in client.ask("types", 500)["detail"]
    assert "a private detail" in caplog.text


def test_a_damaged_log_fails_the_health_check_without_naming_its_file(client, store):
    assert client.get("/healthz").json() == {"status": "ok"}
    store.mkdir()
    (store / "log.db").write_bytes(b"not a database" * 100)
    response = client.get("/healthz")
    assert response.status_code == 503
    assert str(store) not in response.text


def test_metrics_count_by_route_and_never_by_what_was_sent(press):
    press.get("/api/v1/sessions/press-1")
    press.get("/api/v1/sessions/press-99")
    text = press.get("/metrics").text
    assert 'faultbook_requests_total{route="/api/v1/sessions/{session}",status="404"} 1.0' in text
    assert f'faultbook_position{{type="press"}} {press.ask("types/press")["position"]}.0' in text
    assert "press-99" not in text
