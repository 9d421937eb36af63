"""Keys, redirects, proxies and certificates."""

import asyncio
import ipaddress
import ssl
from datetime import UTC, datetime, timedelta

import pytest
import truststore

from allheard.core.providers import http_route
from allheard.core.providers.http_route import proxy_for, with_defaults
from allheard.core.recovery.catalog import explain
from allheard.core.settings.schema import ProviderSettings
from tests.support.model_calls import ask
from tests.support.model_server import ModelServer, Raw, case

KEY = "not-a-real-key-0001"


@pytest.fixture(autouse=True)
def key(home, monkeypatch):
    monkeypatch.setenv("WORK_KEY", f"{KEY}\n")


@pytest.mark.parametrize(
    ("kind", "setting", "header", "value"),
    [
        ("openai", None, "authorization", f"Bearer {KEY}"),
        ("openai", "api-key", "api-key", KEY),
        ("anthropic", None, "x-api-key", KEY),
    ],
)
async def test_the_key_goes_in_one_header(kind, setting, header, value, server, connect):
    await ask(connect(kind, api_key_env="WORK_KEY", api_key_header=setting))
    assert {name: sent for name, sent in server.calls()[0].headers.items() if KEY in sent} == {header: value}


async def test_key_faults_name_the_variable(server, connect, monkeypatch):
    server.default = case("openai-bad-key-echoed")
    _, rejected = await ask(connect(api_key_env="WORK_KEY"))
    _, unset = await ask(connect(api_key_env="OTHER_KEY"))
    monkeypatch.setenv("WORK_KEY", "abc\r\nX-Injected: 1")
    _, odd = await ask(connect(api_key_env="WORK_KEY"))
    assert [explain(fault, "work/m").next_step for fault in (rejected, unset, odd)] == [
        "Put a valid key in WORK_KEY and start again.",
        "Set OTHER_KEY and start again.",
        "Put a valid key in WORK_KEY and start again.",
    ]
    assert len(server.calls()) == 1


def test_a_vendors_key_is_the_default_only_for_the_vendors_address(server):
    assert with_defaults(ProviderSettings("anthropic")).api_key_env == "ANTHROPIC_API_KEY"
    assert with_defaults(server.settings("anthropic")).api_key_env is None


async def test_a_redirect_is_not_followed(server, connect):
    with ModelServer() as other:
        server.default = Raw(307, headers={"location": other.base_url() + "/chat/completions"})
        _, fault = await ask(connect(api_key_env="WORK_KEY"))
        assert (fault.kind, other.calls()) == ("config", [])


@pytest.mark.parametrize(
    "address", ["127.0.0.1:80/v1", "ftp://127.0.0.1", "http://", "http://[::1", "http://a:b"]
)
def test_a_broken_address_is_known_before_any_call(address, connect):
    assert connect(base_url=address).missing().kind == "config"


async def test_a_server_without_a_model_list_still_counts_as_reachable(server, connect):
    server.models = Raw(404, "no such page")
    assert await connect().check("m") is None
    server.models = case("google-bad-key-as-400")
    assert (await connect().check("m")).kind == "auth"


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":9000", "http://127.0.0.1:9000"),
        ("box:9000", "http://box:9000"),
        ("::1", "http://[::1]:11434"),
        ("[::1]:9000", "http://[::1]:9000"),
        ("https://box/ollama", "https://box/ollama"),
    ],
)
def test_ollama_host(host, url, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert with_defaults(ProviderSettings("ollama")).base_url == url


def test_proxy_variables(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "proxy.test:3128")
    monkeypatch.setenv("ALL_PROXY", "socks5://proxy.test")
    monkeypatch.setenv("NO_PROXY", ".inside.test")
    assert proxy_for("https://api.test/v1") == "http://proxy.test:3128"
    assert proxy_for("https://llm.inside.test/v1") is None
    assert proxy_for("http://localhost:8080") is None
    with pytest.raises(ValueError, match="socks5"):
        proxy_for("http://api.test")


async def test_a_proxy_sees_its_own_password_and_never_the_key(server, connect, monkeypatch):
    seen = []

    async def deny(reader, writer):
        seen.append((await reader.readuntil(b"\r\n\r\n")).decode())
        writer.write(b"HTTP/1.1 407 Who are you\r\nContent-Length: 0\r\n\r\n")
        writer.close()

    monkeypatch.setattr(http_route, "is_loopback", lambda host: False)
    async with await asyncio.start_server(deny, "127.0.0.1", 0) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"http://me:pw@127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
        _, fault = await ask(connect(base_url=f"https://127.0.0.1:{server.port}", api_key_env="WORK_KEY"))
    assert fault.kind == "config" and "407" in fault.detail
    assert seen[0].startswith("CONNECT") and "Basic bWU6cHc=" in seen[0] and KEY not in seen[0]


def write_certificate(path):
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    secret, pem = ec.generate_private_key(ec.SECP256R1()), serialization.Encoding.PEM
    name, now, day = x509.Name.from_rfc4514_string("CN=test"), datetime.now(UTC), timedelta(days=1)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, secret.public_key(), 1, now - day, now + day)
    path.write_bytes(
        builder.add_extension(address, False).sign(secret, hashes.SHA256()).public_bytes(pem)
        + secret.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )


async def test_a_custom_certificate_authority(connect, tmp_path, monkeypatch):
    write_certificate(pem := tmp_path / "own.pem")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with ModelServer(ssl=context) as secure:
        _, untrusted = await ask(connect(base_url=secure.base_url()))
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "gone.pem"))
        _, unreadable = await ask(connect(base_url=secure.base_url()))
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(pem))
        _, trusted = await ask(connect(base_url=secure.base_url()))
    assert untrusted.kind == "network" and "SSL_CERT_FILE" in explain(untrusted, "work/m").next_step
    assert unreadable.kind == "config" and "REQUESTS_CA_BUNDLE" in unreadable.detail
    assert trusted is None


async def test_an_answer_comes_through_a_proxy(server, connect, monkeypatch):
    # The test server takes a request for a whole URL as its own, as a proxy would pass it on.
    monkeypatch.setattr(http_route, "is_loopback", lambda host: False)
    with ModelServer() as proxy:
        monkeypatch.setenv("http_proxy", f"127.0.0.1:{proxy.port}")
        proxy.default = "By proxy."
        stream, _ = await ask(connect())
    assert (stream.text, server.calls()) == ("By proxy.", [])


def test_a_python_without_authorities_of_its_own_uses_the_systems(monkeypatch):
    none = ssl.get_default_verify_paths()._replace(cafile=None, capath=None)
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: none)
    context = http_route.trusted_authorities()
    assert isinstance(context, truststore.SSLContext) and context.verify_mode == ssl.CERT_REQUIRED


async def test_headers_come_from_variables_and_the_users_fields_go_over_ours(server, connect, monkeypatch):
    extra = {"options": {"seed": 7}, "keep_alive": "1h"}
    provider = connect("ollama", headers={"X-Team": "TEAM"}, extra_body=extra)
    assert "TEAM is not set" in provider.missing().detail
    monkeypatch.setenv("TEAM", "blue\n")
    await ask(provider)
    (call,) = server.calls()
    assert (call.headers["x-team"], call.body["keep_alive"]) == ("blue", "1h")
    assert call.body["options"].keys() == {"seed", "num_ctx", "num_predict"}
