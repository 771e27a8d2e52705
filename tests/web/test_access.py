import re

import pytest

import made
from fourlens import faces
from fourlens.errors import InvalidOption
from fourlens.store import backups, keys, models
from fourlens.web.app import create_app
from served import serving


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def exposed():
    return create_app(background=False).test_client()


def test_beyond_loopback_a_key_is_made_and_shown_once(capsys):
    client = exposed()
    link = re.search(r"/signin\?key=\S+", capsys.readouterr().err)[0]
    assert [
        client.get(path).status_code for path in ("/", "/openapi.json", "/healthz", "/readyz")
    ] == [401, 401, 200, 200]
    assert client.post("/api/v1/hair/segment").headers["WWW-Authenticate"] == "Bearer"
    assert "HttpOnly" in client.get(link).headers["Set-Cookie"]
    assert client.get("/").status_code == 200
    assert exposed().get("/", headers=bearer(link.partition("=")[2])).status_code == 200
    assert "key=" not in capsys.readouterr().err


@pytest.mark.parametrize("setting", ["api_key", "api_key_file"])
def test_a_configured_key_holds_on_loopback_too(configure, tmp_path, setting):
    (tmp_path / "key").write_text("sésame\n")
    configure(**{setting: "sésame" if setting == "api_key" else tmp_path / "key"})
    client = create_app(loopback=True, background=False).test_client()
    assert [
        client.post("/signin", data={"key": key}).status_code for key in ("", "other", "sésame")
    ] == [401, 401, 303]
    assert client.get("/").status_code == 200
    client.post("/signout")
    assert client.get("/").status_code == 401


@pytest.mark.parametrize(
    ("asked_for", "landing"),
    [("/hair?colour=red", "/hair?colour=red")]
    + [(other, "/") for other in ("//a.example", "/\\a.example", "https://a.example", "/\t/a", "")],
)
def test_signing_in_leads_only_to_this_server(configure, asked_for, landing):
    configure(api_key="key")
    assert exposed().post("/signin", data={"key": "key", "next": asked_for}).location == landing


def test_signing_in_does_not_return_to_a_button(configure):
    configure(api_key="key")
    for path, asked_for in (("/hair", "/hair"), ("/landcover/example", "")):
        page = exposed().post(path, headers={"Accept": "text/html"}).text
        assert f'name="next" value="{asked_for}"' in page


def test_a_predict_key_is_shown_no_link_that_it_may_not_follow():
    client, headers = exposed(), bearer(keys.create("app", "predict")) | {"Accept": "text/html"}
    links, seen = (
        set(re.findall('<a [^>]*href="(/[^"]*)', client.get("/", headers=headers).text)),
        set(),
    )
    while links:
        seen.add(link := links.pop())
        reply = client.get(link, headers=headers)
        assert reply.status_code == 200, link
        links |= set(re.findall('<a [^>]*href="(/[^"]*)', reply.text)) - seen
    assert client.get("/landcover", headers=headers).location in seen


def test_a_predict_key_cannot_teach_and_a_revoked_one_does_nothing():
    client, headers = exposed(), bearer(keys.create("app", "predict"))
    assert client.post("/api/v1/hair/segment", headers=headers).status_code == 422
    assert client.post("/api/v1/faces/train", headers=headers).status_code == 403
    keys.revoke("app")
    assert client.post("/api/v1/hair/segment", headers=headers).status_code == 401


@pytest.mark.parametrize(
    "headers", [{"Host": "rebound.example:8000"}, {"X-Forwarded-For": "127.0.0.1"}]
)
def test_rebinding_and_proxies_do_not_count_as_loopback(client, headers):
    assert (client.get("/").status_code, client.get("/", headers=headers).status_code) == (200, 401)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost:9", "Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}, 422),
    ],
)
def test_other_websites_cannot_post(client, headers, status):
    reply = client.post("/api/v1/hair/segment", headers=headers)
    assert (reply.status_code, reply.access_control_allow_origin) == (status, None)


def test_a_listed_origin_may_call(configure):
    configure(allowed_origins="https://a.example, https://b.example")
    client, origin = exposed(), {"Origin": "https://b.example"}
    assert (
        client.options("/api/v1/hair/segment", headers=origin).access_control_allow_origin
        == "https://b.example"
    )
    assert client.post("/api/v1/hair/segment", headers=origin).status_code == 401


def test_the_public_url_governs_links_and_cookies(configure):
    configure(public_url="https://tools.example/lens/", api_key="k")
    client = create_app(loopback=True, background=False).test_client()
    reply = client.get("/lens/signin?key=k")
    assert reply.location == "/lens/"
    assert re.search("Secure.*Path=/lens", reply.headers["Set-Cookie"])
    for home in ("/", "/lens", "/lens/"):
        assert 'href="/lens/hair"' in client.get(home, headers=bearer("k")).text
    assert client.get("/lenshair", headers=bearer("k")).status_code == 404


def test_a_copied_cookie_ends_with_the_sign_out_or_the_key(tmp_path):
    key, browser, thief = keys.create("mine"), exposed(), exposed()

    def copied():
        browser.post("/signin", data={"key": key})
        cookie = browser.get_cookie("fourlens_session").value
        thief.set_cookie("fourlens_session", cookie)
        assert (key in cookie, thief.get("/").status_code) == (False, 200)

    copied()
    backups.back_up(tmp_path / "backup.zip")
    browser.post("/signout")
    assert thief.get("/").status_code == 401
    backups.restore(tmp_path / "backup.zip")
    assert thief.get("/").status_code == 401
    copied()
    keys.revoke("mine")
    assert thief.get("/").status_code == 401


def test_a_predict_key_learns_no_models_name():
    faces.train(made.faces(2, 2), faces.TrainOptions(name="quokka", cropped=True))
    for pipeline in ("landcover", "documents", "hair"):
        models.save("quokka", models.Manifest(pipeline=pipeline, method="", labels=[]), {})
    client, headers = exposed(), bearer(keys.create("app", "predict"))
    pages = [r.rule for r in client.application.url_map.iter_rules() if not r.arguments]
    replies = [client.get(page, headers=headers) for page in pages]
    for route in ("faces/identify", "documents/classify", "hair/segment", "landcover/classify"):
        data = {"model": "other", "file": made.upload(made.faces(1, 1)[0])}
        replies.append(client.post(f"/api/v1/{route}", data=data, headers=headers))
        assert replies[-1].status_code == 404
    assert [r.request.path for r in replies if b"quokka" in r.data] == []
    assert ">quokka<" in client.get("/faces", headers=bearer(keys.create("owner"))).text


@pytest.mark.parametrize(
    "key", ["two words", "a=b", "a, b=c", " padded\n", 'q"!$%==', "c2VjcmV0=="]
)
def test_a_key_that_is_accepted_works(key, configure):
    configure(api_key=key)
    assert exposed().get("/", headers=bearer(key.strip())).status_code == 200
    assert exposed().get("/", headers=bearer(key.strip()[:-1])).status_code == 401
    assert exposed().post("/signin", data={"key": key}).status_code == 303


@pytest.mark.parametrize("key", ["a\tb", "two\nlines", " "])
@pytest.mark.parametrize("in_file", [False, True])
def test_a_key_that_cannot_work_is_refused_at_the_start(key, in_file, configure, tmp_path):
    (tmp_path / "key").write_text(key, "utf-8")
    configure(**{"api_key_file": tmp_path / "key"} if in_file else {"api_key": key})
    with pytest.raises(InvalidOption, match=r"FOURLENS_API_KEY\w* is not usable"):
        create_app(loopback=True, background=False)


def test_a_key_with_a_space_and_umlauts_works_in_either_encoding(configure):
    configure(api_key=(key := "mein Schlüssel à"))
    with serving("healthz") as server:
        headers = [{"Authorization": f"Bearer {key}".encode(code)} for code in ("utf-8", "latin-1")]
        assert [server.call("GET", "jobs", headers=one).status_code for one in (*headers, {})] == [
            200,
            200,
            401,
        ]
