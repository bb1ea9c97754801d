"""Two Python clients of YOURLS, unchanged, against the built program."""

import os
import re
import subprocess
import tempfile
import unittest
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pyourls3
import yourls

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(
    os.environ.get("SNOWLINK_BINARY", ROOT / "target/debug/snowlink")
).resolve()
PASSWORD = "correct horse"
TARGET = "https://example.com/a?b=c&d=%2f#e"


class ServerTest(unittest.TestCase):
    """Gives each test a server of its own, with a key and the user "member"."""

    def setUp(self) -> None:
        self.folder = self.enterContext(tempfile.TemporaryDirectory())
        self.key = self.command("key", "create", "--name", "test")
        self.command("user", "add", "member", "--role", "member", stdin=PASSWORD)
        settings = {"SNOWLINK_LISTEN": "127.0.0.1:0", "SNOWLINK_LOG_LEVEL": "error"}
        server = self.enterContext(
            subprocess.Popen(
                [BINARY],
                cwd=self.folder,
                env=settings,
                stdout=subprocess.PIPE,
                text=True,
            )
        )
        self.addCleanup(server.kill)
        assert server.stdout
        self.url = re.findall(r"http\S+", server.stdout.readline())[0]

    def command(self, *arguments: str, stdin: str = "") -> str:
        return subprocess.check_output(
            [BINARY, *arguments], cwd=self.folder, env={}, input=stdin, text=True
        ).strip()


class YourlsTest(ServerTest):
    def client(self, **credentials: str) -> yourls.YOURLSClient:
        return yourls.YOURLSClient(f"{self.url}/yourls-api.php", **credentials)

    def test_every_call_works_with_a_key_or_a_password(self) -> None:
        for keyword, client in [
            ("key", self.client(signature=self.key)),
            ("login", self.client(username="member", password=PASSWORD)),
        ]:
            with self.subTest(keyword):
                link = client.shorten(TARGET, keyword=keyword, title="<短> & more")
                self.assertEqual(link.shorturl, f"{self.url}/{keyword}")
                age = datetime.now(UTC) - link.date.replace(tzinfo=UTC)
                self.assertLess(abs(age), timedelta(minutes=10))
                self.assertEqual(client.expand(link.shorturl), TARGET)
                stats = client.url_stats(keyword)
                self.assertEqual((stats.url, stats.title), (TARGET, "<短> & more"))
                totals = yourls.DBStats(total_clicks=0, total_links=1)
                self.assertEqual(client.db_stats(), totals)
                for order in ["top", "bottom", "rand", "last"]:
                    self.assertEqual(client.stats(order, limit=1), ([stats], totals))

    def test_refusals_become_the_clients_own_exceptions(self) -> None:
        client = self.client(signature=self.key)
        link = client.shorten(TARGET)
        with self.assertRaises(yourls.YOURLSURLExistsError) as repeat:
            client.shorten(TARGET)
        self.assertEqual(repeat.exception.url, link)
        with self.assertRaises(yourls.YOURLSKeywordExistsError):
            client.shorten("https://example.org/", keyword=link.keyword)
        with self.assertRaises(yourls.YOURLSNoURLError):
            client.shorten("")
        with self.assertRaises(yourls.YOURLSNoLoopError):
            client.shorten(link.shorturl)
        with self.assertRaisesRegex(yourls.YOURLSHTTPError, "404"):
            client.expand("missing")
        with self.assertRaisesRegex(yourls.YOURLSHTTPError, "403"):
            self.client(signature="wrong").db_stats()


class Pyourls3Test(ServerTest):
    def client(self, **credentials: str) -> pyourls3.Yourls:
        client = pyourls3.Yourls(self.url, **credentials)
        self.addCleanup(client.session.close)
        return client

    def test_every_call_works_with_a_key_or_a_password(self) -> None:
        for keyword, client in [
            ("key", self.client(key=self.key)),
            ("login", self.client(user="member", passwd=PASSWORD)),
        ]:
            with self.subTest(keyword):
                link = client.shorten(TARGET, keyword=keyword, title="Title")
                self.assertEqual(link["shorturl"], f"{self.url}/{keyword}")
                self.assertEqual(client.expand(keyword), TARGET)
                self.assertEqual(client.url_stats(link["shorturl"])["title"], "Title")
                self.assertEqual(client.stats(), {"total_links": 1, "total_clicks": 0})

    def test_refusals_become_the_clients_own_exceptions(self) -> None:
        errors = pyourls3.exceptions
        client = self.client(key=self.key)
        client.shorten(TARGET, keyword="taken")
        with self.assertRaises(errors.Pyourls3URLAlreadyExistsError):
            client.shorten(TARGET)
        with self.assertRaises(errors.Pyourls3APIError):
            client.shorten("https://example.org/", keyword="taken")
        with self.assertRaises(errors.Pyourls3APIError):
            client.expand("missing")
        with self.assertRaises(errors.Pyourls3APIError):
            self.client(user="member", passwd="wrong")
