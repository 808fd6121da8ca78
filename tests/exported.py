"""Exports a race, and runs other languages' programs on it."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import Queue

import pytest
from browser import chromium_command

from hairpin.cli.main import main

ROOT = Path(__file__).resolve().parents[1]
RACE = "rallycross", "--car", "rally", "--cars", "8", "--laps", "2", "--seed", "3"
_DOTNET = {
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_NOLOGO": "1",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",  # it needs no ICU
    "MSBUILDDISABLENODEREUSE": "1",  # and leaves nothing running
    "UseSharedCompilation": "false",
}
# Added to a page, this posts the race's results, or the first error.
_REPORTER = """<script>
const post = (what) => fetch("/", { method: "POST", body: JSON.stringify(what) });
addEventListener("hairpin:results", (event) => post(event.detail));
addEventListener("error", (event) => post({ error: event.message ?? event.target.src }), true);
addEventListener("unhandledrejection", (event) => post({ error: String(event.reason) }));
</script>"""


def hairpin(*arguments):
    with pytest.raises(SystemExit) as ending:
        main(list(map(str, arguments)))
    return ending.value.code


def export(language, folder, *flags):
    assert hairpin("export", *RACE, "--for", language, "-o", folder, *flags) == 0
    return folder


def run(program, *arguments, folder):
    """Returns what it printed."""
    if not (path := shutil.which(program)):
        pytest.skip(f"needs {program} on the PATH")
    done = subprocess.run(
        [path, *map(str, arguments)],
        cwd=folder,
        env=os.environ | _DOTNET,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def play_in_chromium(folder, page):
    """Serve an export on loopback, with the checkout's three.js, and wait for a race's results."""
    if not (ROOT / "node_modules" / "three").is_dir():
        pytest.skip("needs `npm install`")
    shutil.copytree(ROOT / "node_modules/three", folder / "node_modules/three", dirs_exist_ok=True)
    index = folder / "index.html"
    index.write_text(index.read_text("utf-8").replace("<head>", f"<head>{_REPORTER}"), "utf-8")
    posts = Queue()

    class Handler(SimpleHTTPRequestHandler):
        def do_POST(self):
            posts.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_):
            pass

    with (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
    ):
        flags = "--enable-unsafe-swiftshader", "--window-size=320,240", "--remote-debugging-port=0"
        url = f"http://127.0.0.1:{server.server_port}/{page}"
        command = [*chromium_command(profile), *flags, url]
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as browser:
            try:
                return posts.get(timeout=300)
            finally:
                browser.terminate()
                server.shutdown()
