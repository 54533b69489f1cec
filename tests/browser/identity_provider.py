"""An OpenID Connect provider on 127.0.0.1, which signs in whoever `account` names."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey


class IdentityProvider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = RSAKey.generate_key(2048, auto_kid=True)
        self.account = self.nonce = None
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def secrets(self, app_url):
        return f"""
            [auth]
            redirect_uri = "{app_url}/oauth2callback"
            cookie_secret = "only for this test, and long enough to sign with"
            client_id = "hopscope"
            client_secret = "test"
            server_metadata_url = "{self.url}/metadata"
        """


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, address = self.server, urlsplit(self.path)
        if address.path == "/authorize":
            asked = dict(parse_qsl(address.query))
            provider.nonce = asked["nonce"]
            answer = urlencode({"code": "granted", "state": asked["state"]})
            self.send_response(302)
            self.send_header("Location", f"{asked['redirect_uri']}?{answer}")
            self.end_headers()
        elif address.path == "/keys":
            self._send(keys=[provider.key.as_dict(private=False)])
        else:
            self._send(
                issuer=provider.url,
                authorization_endpoint=f"{provider.url}/authorize",
                token_endpoint=f"{provider.url}/token",
                jwks_uri=f"{provider.url}/keys",
            )

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        provider, now = self.server, int(time.time())
        claims = {"iss": provider.url, "aud": "hopscope", "iat": now, "exp": now + 600}
        claims |= {"sub": provider.account, "nonce": provider.nonce}
        token = jwt.encode({"alg": "RS256", "kid": provider.key.kid}, claims, provider.key)
        self._send(access_token="unused", token_type="Bearer", id_token=token)

    def log_message(self, *_):
        pass

    def _send(self, **document):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())
