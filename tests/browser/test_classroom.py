"""A class behind nginx, set up as the manual says. The last test turns sign-in on."""

import os
import re
import shutil
import subprocess
import time

import pytest
from playwright.sync_api import expect

from engine.training.run import Run
from engine.workspace.archive import load
from tests.browser.canvas_driver import Canvas
from tests.browser.graph_page import GraphPage
from tests.browser.identity_provider import IdentityProvider
from tests.browser.server import ROOT, START_SECONDS, free_port, listens

NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    {folders}
    server {{
        listen 127.0.0.1:{port};
        {location}
    }}
}}
"""


@pytest.fixture(scope="module")
def secrets_file(tmp_path_factory):
    return tmp_path_factory.mktemp("secrets") / "secrets.toml"


@pytest.fixture(scope="module")
def server(start_server, secrets_file):
    return start_server(
        options=["--server.baseUrlPath=hopscope", f"--secrets.files={secrets_file}"]
    )


@pytest.fixture(scope="module")
def url(server, tmp_path_factory):
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if nginx is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is absent")
    manual = (ROOT / "docs" / "classroom.md").read_text(encoding="utf-8")
    location = re.search(r"```nginx(.*?)```", manual, re.DOTALL)[1]
    folder, port = tmp_path_factory.mktemp("nginx"), free_port()
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(
        NGINX.format(
            folders=" ".join(f"{kind}_temp_path {kind};" for kind in kinds),
            port=port,
            location=location.replace(":8501", f":{server.port}"),
        )
    )
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        assert listens(proxy, port)
        yield f"http://127.0.0.1:{port}/hopscope"
        proxy.kill()


def saved_seeds(server):
    saved = map(load, server.home.glob("visitors/*/*.hopscope"))
    return {one.settings.seed for one in saved if isinstance(one, Run)}


def test_a_run_outlives_its_tab_and_reaches_others_by_a_link_alone(open_page, server, url):
    author, reader = open_page(), GraphPage(open_page(), url)
    reader.sees("GCN, trained")
    author.goto(f"{url}/train?data=karate&model=gcn&seed=7&model.epochs=2000&model.patience=0")
    expect(author.get_by_text("Training gcn on")).to_be_visible()
    author.close()
    assert 7 not in saved_seeds(server)
    deadline = time.monotonic() + START_SECONDS
    while 7 not in saved_seeds(server):
        assert time.monotonic() < deadline
        time.sleep(0.1)

    author = GraphPage(author.context.new_page(), url)
    author.tab("Saved")
    author.sees("seed 7")
    reader.tab("Saved")
    reader.sees("seed 0")
    expect(reader.page.get_by_text("seed 7")).to_have_count(0)
    assert not (server.home / "work").exists()

    author.canvas.drag_node("0", 40, 40)
    author.canvas.wait_for(pending=0)
    author.button("Share").click()
    link = author.page.get_by_role("textbox", name="Link", exact=True).input_value()
    assert link.startswith(url)
    assert "copy=" in link
    reader.page.goto(link)
    Canvas(reader.page).wait_for(nodes=34)
    reader.tab("Saved")
    reader.sees("seed 7")


def test_work_follows_an_account_from_one_browser_to_the_next(open_page, secrets_file, url):
    def sign_in(page, account):
        provider.account = account
        page.goto(url)
        expect(page.get_by_text("Sign in to Hopscope")).to_be_visible()
        expect(page.locator(".hopscope-canvas")).to_have_count(0)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("tab", name="Saved").click()
        expect(page.get_by_text(f"Signed in as {account}")).to_be_visible()
        return page.get_by_role("textbox", name="Name of this graph")

    with IdentityProvider() as provider:
        secrets_file.write_text(provider.secrets(url))
        page = open_page()
        sign_in(page, "first").fill("Kept under an account")
        page.keyboard.press("Enter")
        expect(page.get_by_text("Kept under an account").first).to_be_visible()
        # The page asks for sign-in at once, but the cookie goes only with the redirect after that.
        with page.expect_response(re.compile("/auth/logout")):
            page.get_by_role("button", name="Sign out").click()
        page.wait_for_url(re.compile(url), wait_until="load")
        expect(page.get_by_text("Sign in to Hopscope")).to_be_visible()
        expect(sign_in(page, "second")).to_have_value(re.compile("karate", re.IGNORECASE))
        expect(sign_in(open_page(), "first")).to_have_value("Kept under an account")
        provider.shutdown()
