"""Measures what programs depend on: exports, the feed, and a database's growth under purging.

Usage: python3 benches/programs.py PROGRAM {clicks,purge}. It uses DATABASE_URL, or else a new SQLite file.
"""

import datetime
import json
import os
import pathlib
import sqlite3
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import closing

PROGRAM = pathlib.Path(sys.argv[1]).resolve()
REQUESTS = pathlib.Path(__file__).resolve().parent / "speed/requests.lua"
AGENT = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{}.0.0.0 Mobile Safari/537.36"


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def call(path, body=None):
    data = body and json.dumps(body).encode()
    request = urllib.request.Request(f"{origin}/api/v1/{path}", data, {"Authorization": f"Bearer {key}"})
    with urllib.request.urlopen(request) as answer:
        return json.load(answer)


def create(numbers, **fields):
    """Makes links as a backend does for its messages, and returns their codes."""
    codes = []
    for first in numbers[::1000]:
        links = [
            {"url": f"https://www.example.com/orders/2027/{number:012}/tracking-and-delivery?ref=sms-1"}
            | {"external_id": f"order-{number}", "metadata": {"customer": number, "template": "shipped"}}
            | fields
            for number in range(first, first + 1000)
        ]
        codes += [result["link"]["code"] for result in call("links/batch", {"links": links})["results"]]
    return codes


def report_export(name, command):
    started = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as export:
        lines = int(subprocess.run(["wc", "-l"], stdin=export.stdout, check=True, capture_output=True).stdout)
    assert export.returncode == 0
    print(f"{name}: {lines} lines, {lines / (time.monotonic() - started):,.0f} a second")


def clicks():
    codes = create(range(100_000))
    pathlib.Path("lines").write_text("".join(f"GET /{code}\n" for code in codes))
    headers = (f"Host: x|User-Agent: {AGENT.format(at)}|Referer: https://site{at}.example/||\n" for at in range(997))
    pathlib.Path("headers").write_text("".join(headers))
    output("wrk", "-t1", "-c64", "-d15s", "-s", REQUESTS, origin, "--", "lines", "headers", "0")
    time.sleep(5)
    for kind in ["csv", "jsonl"]:
        report_export(f"command, {kind}", [PROGRAM, "export", "--clicks", "--format", kind])
        url = f"{origin}/api/v1/clicks/export?format={kind}"
        report_export(f"API, {kind}", ["curl", "-fsS", "-H", f"Authorization: Bearer {key}", url])
    started, page, count = time.monotonic(), {"next_cursor": "", "has_more": True}, 0
    while page["has_more"] and time.monotonic() < started + 3:
        page = call(f"clicks?cursor={page['next_cursor']}")
        count += len(page["clicks"])
    print(f"feed: {count / (time.monotonic() - started):,.0f} a second")


def database_bytes():
    if url := os.environ.get("DATABASE_URL"):
        output("psql", url, "-c", "VACUUM")
        return int(output("psql", url, "-Atc", "SELECT pg_database_size(current_database())"))
    with closing(sqlite3.connect("snowlink.db")) as database:
        return database.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]


def purge():
    expired = (datetime.datetime.now(datetime.UTC) - datetime.timedelta(days=2)).isoformat()
    count, before = 30_000, database_bytes()
    for turn in range(8):
        create(range(turn * count, (turn + 1) * count), expires_at=expired)
        while call("links?limit=1")["links"]:
            time.sleep(0.25)
        size = database_bytes()
        print(f"round {turn + 1}: {size / 1e6:.1f} MB, {(size - before) / count:.0f} bytes more for each link")
        before = size


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    key = output(PROGRAM, "key", "create", "--name", "benchmark", "--scope", "admin")
    flags = ["--listen", "127.0.0.1:0", "--log-level", "error", "--purge-after-days", "1"]
    with subprocess.Popen([PROGRAM, *flags], stdout=subprocess.PIPE, text=True) as server:
        try:
            origin = next(word for word in server.stdout.readline().split() if word.startswith("http"))
            {"clicks": clicks, "purge": purge}[sys.argv[2]]()
            print(output("grep", "VmHWM", f"/proc/{server.pid}/status"))
        finally:
            server.terminate()
