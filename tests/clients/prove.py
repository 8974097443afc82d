#!/usr/bin/env python3
"""Takes real clients through one conversation after `connect`, and checks the turns that it leaves.

DRIVER runs a client for one prompt, offline and against a scripted model. docs/architecture.md says what it must do.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Step = dict[str, Any]
PLUGINS = shlex.quote(str(Path(__file__).resolve().parents[2] / "host/plugins"))
STOP_MESSAGE_OPENING = "Shadowlens:"
CONTEXT = {"files": ["prices.py"]}


@dataclass(frozen=True)
class Client:
    name: str
    driver_name: str
    shell: Callable[[str], Step]
    create: Callable[[str, str], Step]
    get_context: Step
    resume: tuple[str, ...] = ("--continue",)
    flags: tuple[str, ...] = ()
    install_plugin: str | None = None
    get_context_of_plugin: Step | None = None


def call(tool: str, arguments: Any, **more: str) -> Step:
    return {"tool": tool, "input": arguments, **more}


def say(text: str) -> Step:
    return {"say": text}


CLIENTS = [
    Client(
        name="claude-code",
        driver_name="claude",
        shell=lambda command: call("Bash", {"command": command}),
        create=lambda path, text: call("Write", {"file_path": f"@PROJECT@/{path}", "content": text}),
        get_context=call("mcp__shadowlens__get_code_context", CONTEXT),
        flags=("mcp__shadowlens", "mcp__plugin_shadowlens_shadowlens"),  # The driver's line ends in --allowedTools.
        install_plugin=f"claude plugin marketplace add {PLUGINS} && claude plugin install shadowlens@shadowlens",
        get_context_of_plugin=call("mcp__plugin_shadowlens_shadowlens__get_code_context", CONTEXT),
    ),
    Client(
        name="codex",
        driver_name="codex",
        shell=lambda command: call("exec_command", {"cmd": command}),
        create=lambda path, text: call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+{text}*** End Patch\n"),
        get_context=call("get_code_context", CONTEXT, namespace="mcp__shadowlens"),
        resume=("resume", "--last"),
        flags=("--dangerously-bypass-hook-trust",),  # Stands in for the user's approval in /hooks.
        install_plugin=f"codex plugin marketplace add {PLUGINS} && codex plugin add shadowlens@shadowlens",
    ),
    Client(
        name="gemini",
        driver_name="gemini",
        shell=lambda command: call("run_shell_command", {"command": command}),
        create=lambda path, text: call("write_file", {"file_path": f"@PROJECT@/{path}", "content": text}),
        get_context=call("mcp_shadowlens_get_code_context", CONTEXT),
        resume=("--resume", "latest"),
        install_plugin=f"[ -d ~/.gemini/extensions/shadowlens ] || gemini extensions install --consent {PLUGINS}/shadowlens",
    ),
    Client(
        name="copilot",
        driver_name="copilot",
        shell=lambda command: call("bash", {"command": command, "description": "Run it"}),
        create=lambda path, text: call("create", {"path": f"@PROJECT@/{path}", "file_text": text}),
        get_context=call("shadowlens-get_code_context", CONTEXT),
        install_plugin=f"copilot plugin marketplace add {PLUGINS}; copilot plugin install shadowlens@shadowlens",
    ),
    Client(
        name="opencode",
        driver_name="opencode",
        shell=lambda command: call("bash", {"command": command, "description": "Run it"}),
        create=lambda path, text: call("write", {"filePath": f"@PROJECT@/{path}", "content": text}),
        get_context=call("shadowlens_get_code_context", CONTEXT),
    ),
]


class Fault(Exception):
    pass


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise Fault(f"{what}: wanted {wanted!r}, found {found!r}")


def strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings(inner)


class Conversation:
    def __init__(self, client: Client, options: argparse.Namespace, folder: Path) -> None:
        self.client, self.options, self.folder = client, options, folder
        self.project, self.has_begun = folder / "project", False
        for name in ("bin", "home", "project"):
            (folder / name).mkdir(parents=True)
        self.binary = options.binary.resolve()
        # All clients share the compiled component, which takes a debug build many seconds.
        state, compiled = folder / "home/.local/share/shadowlens", folder.parent / "compiled"
        state.mkdir(parents=True, mode=0o700)
        compiled.mkdir(exist_ok=True)
        (state / "compiled").symlink_to(compiled)

    def shadowlens(self, *arguments: str) -> str:
        clean = {"HOME": str(self.folder / "home"), "PATH": os.defpath}
        command = [str(self.binary), *arguments]
        ran = subprocess.run(command, cwd=self.project, env=clean, capture_output=True, text=True, check=False)
        if ran.returncode != 0:
            raise Fault(f"{shlex.join(arguments)} exited with {ran.returncode}: {ran.stdout}{ran.stderr}")
        return ran.stdout

    def setup(self) -> str:
        """The driver writes the client's settings anew for each prompt, so each installs again."""
        binary, link = shlex.quote(str(self.binary)), shlex.quote(str(self.folder / "bin/shadowlens"))
        steps = [
            "trap 'shadowlens stop; kill $MOCK_PID' EXIT",  # The engine is out of reach once the driver's network ends.
            f"ln -sf {binary} {link}",
            (self.options.plugin and self.client.install_plugin) or f"shadowlens connect {self.client.name}",
        ]
        if self.options.within:
            patient = f'#!/bin/sh\n[ "$1" != hook ] || set -- "$@" --within {self.options.within}\nexec {binary} "$@"\n'
            steps += [f"rm {link}", f"printf %s {shlex.quote(patient)} >{link}", f"chmod +x {link}"]
        return "; ".join(steps)

    def prompt(self, text: str, *steps: Step) -> list[str]:
        """Returns the texts of the last request to the model, which holds the conversation so far."""
        client, script, requests = self.client, self.folder / "steps.json", self.folder / "requests.jsonl"
        script.write_text(json.dumps(steps))
        requests.write_text("")
        settings = {"HOOK": "", "SETUP": self.setup(), "SCRIPT": str(script), "PROMPT": text}
        resume = client.resume if self.has_begun else ()
        command = [self.options.driver, client.driver_name, self.folder, *client.flags, *resume]
        with (self.folder / "client.log").open("a") as log:
            ran = subprocess.run(command, env=os.environ | settings, stdout=log, stderr=log, check=False)
        expect(f"the client's exit code at {text!r}", ran.returncode, 0)
        self.has_begun = True
        bodies = [json.loads(line)["body"] for line in requests.read_text().splitlines()]
        working = [body for body in bodies if body.get("tools")]
        expect(f"the model was asked at {text!r}", bool(working), True)
        return list(strings([working[-1].get(key) for key in ("messages", "input", "contents")]))

    def turns(self) -> list[tuple[int, str, str, list[str]]]:
        turns = json.loads(self.shadowlens("turns", "--json"))["turns"]
        return [(turn["id"], turn["client"], turn["prompt"], sorted(turn["files"])) for turn in reversed(turns)]


def stop_messages(heard: list[str]) -> list[str]:
    # Claude Code adds a notice of its own that quotes the one message.
    return [text for text in heard if STOP_MESSAGE_OPENING in text and not text.startswith("Stop hook blocking error")]


def prove(chat: Conversation) -> None:
    client, project = chat.client, chat.project
    (project / "prices.py").write_text("def total(items):\n    return sum(items)\n")
    (project / "cart.py").write_text("from prices import total\n\nprint(total([1]))\n")
    chat.shadowlens("doctor")

    adding, deleting, renaming = "Add two files.", 'Delete "the draft", café.', "Rename total."
    get_context = (chat.options.plugin and client.get_context_of_plugin) or client.get_context
    edits = client.shell("echo one > a.txt"), client.create("b.txt", "two\n")
    heard = chat.prompt(adding, get_context, *edits, say("Added."))
    answers = [text for text in heard if "Map of project" in text or '"mapAsOf"' in text]
    expect("answers of the server that name the dependent", ["cart.py" in answer for answer in answers], [True])

    draft = b"Typed between turns, and in no commit.\r\n\xff"
    (project / "draft.txt").write_bytes(draft)
    (project / "notes.txt").write_text("The person's own.\n")
    heard = chat.prompt(deleting, client.shell("rm draft.txt"), say("Deleted."))
    expect("the draft is there", (project / "draft.txt").exists(), False)
    expect("stop messages after sound turns", stop_messages(heard), [])

    # The break stays, so a second stop or a later turn could report it again.
    chat.prompt(renaming, client.shell("sed -i s/total/amount/ prices.py"), say("Renamed."), say("It is intended."))
    heard = chat.prompt("What is in prices.py?", say("One function."))
    named_break = ["cart.py:1" in message for message in stop_messages(heard)]
    expect("stop messages that name the break", named_break, [True])

    turns = chat.turns()
    expect("turns", [turn[1:] for turn in turns], [
        (client.name, adding, ["a.txt", "b.txt"]),
        (client.name, deleting, ["draft.txt"]),
        (client.name, renaming, ["prices.py"]),
    ])
    added, deleted, renamed = (turn[0] for turn in turns)
    for file, wanted in {"b.txt": [added], "notes.txt": [None], "prices.py": [renamed, None]}.items():
        lines = json.loads(chat.shadowlens("blame", file, "--json"))["lines"]
        expect(f"blame of {file}", [line["turn"] for line in lines], wanted)

    chat.shadowlens("revert", f"turn {deleted}")
    expect("the draft after the revert", (project / "draft.txt").read_bytes(), draft)
    expect("later work after the revert", "amount" in (project / "prices.py").read_text(), True)
    fired = [line.split()[1] for line in chat.shadowlens("doctor").splitlines() if "hook: last fired" in line]
    expect("hooks that doctor saw fire", fired, [client.name])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver", type=Path)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--client", action="append", choices=[client.name for client in CLIENTS], help="default: all")
    parser.add_argument("--plugin", action="store_true", help="install the plugin folder in place of `connect`")
    parser.add_argument("--within", type=int, help="seconds that a hook may take, for a debug build or a busy machine")
    parser.add_argument("--out", type=Path, help="where homes, projects and logs are kept (default: a new folder)")
    options = parser.parse_args()
    out = (options.out or Path(tempfile.mkdtemp(prefix="shadowlens-clients-"))).resolve()
    has_failed = False
    for client in CLIENTS:
        if (options.client and client.name not in options.client) or (options.plugin and not client.install_plugin):
            continue
        chat = Conversation(client, options, out / client.name)
        try:
            prove(chat)
            print(f"ok    {client.name}", flush=True)
        except Fault as fault:
            has_failed = True
            print(f"FAULT {client.name}: {fault}\n      Its logs are in {chat.folder}.", flush=True)
        finally:
            chat.shadowlens("stop")
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
