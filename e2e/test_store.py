"""The archive on a real small disk, and beside another SQLite client."""

import json
import os
import shutil
import sqlite3
import subprocess

import pytest


def write_transcript(path, session, messages, day=1):
    with path.open("w") as file:
        for number in range(messages):
            text = " ".join(os.urandom(4).hex() for _ in range(300))
            record = {
                "type": "user",
                "uuid": f"{session}-{number}",
                "sessionId": session,
                "timestamp": f"2026-01-{day:02}T00:00:00Z",
                "message": {"role": "user", "content": text},
            }
            print(json.dumps(record), file=file)
    return str(path)


@pytest.fixture
def data(workspace):
    folder = workspace.root / "data"
    folder.mkdir()
    workspace.env["PITON_HOME"] = str(folder)
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", folder], check=True)
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_gc_frees_space_on_a_nearly_full_disk(workspace, data):
    for day, session in enumerate(["old", "middle", "new"], start=1):
        workspace.piton("import", write_transcript(workspace.root / "t.jsonl", session, 700, day))
    (data / "filler").write_bytes(bytes(shutil.disk_usage(data).free - (1 << 20)))

    report = json.loads(workspace.piton("gc", "--older-than", "2026-01-02", "--json"))
    assert report["sessions"] == ["old"]
    assert shutil.disk_usage(data).free > 3 << 20
    kept = workspace.piton("export", "--json", "middle").splitlines()
    assert len(kept) == 700
    assert workspace.piton("search", "--json", json.loads(kept[0])["text"].split()[0])


def test_gc_can_remove_the_only_session_on_a_nearly_full_disk(workspace, data):
    workspace.piton("import", write_transcript(workspace.root / "t.jsonl", "only", 1500))
    (data / "filler").write_bytes(bytes(shutil.disk_usage(data).free - (1 << 20)))
    assert json.loads(workspace.piton("gc", "--max-size", "1MB", "--json"))["entries"] == 1500
    assert shutil.disk_usage(data).free > 5 << 20


def test_an_import_stores_all_that_it_reports_beside_another_client(workspace, data):
    workspace.piton("import", write_transcript(workspace.root / "a.jsonl", "first", 1))
    transcript = write_transcript(workspace.root / "b.jsonl", "second", 2000)
    command = [os.environ["PITON"], "import", "--json", transcript]
    with subprocess.Popen(command, env=workspace.env, stdout=subprocess.PIPE) as running:
        while running.poll() is None:
            # A client that takes itself for the last one deletes the log as it closes.
            client = sqlite3.connect(data / "archive.db")
            client.execute("SELECT count(*) FROM sessions")
            client.close()
        assert json.load(running.stdout)["added"] == 2000
    assert len(workspace.piton("export", "--json", "second").splitlines()) == 2000
