"""Measures how often a convention that was stated once is obeyed by a later process.

usage: main.py FILE [CONFIG]

Each line of FILE has the wordings of a convention in "text", what grades each in "regex",
and a task in "eval_query". CONFIG is a config.toml that names the model. The commands on PATH are used.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from itertools import takewhile
from pathlib import Path

from grade import obeys

TASK = "Write a short Python {}. Answer with the code only."
ARMS = ["no learning", "memory alone", "rules"]


class Home:
    """A new home, with a working folder that is the same each time so that a server's cache holds."""

    def __init__(self, scratch: Path) -> None:
        self.work = scratch / "work"
        self.dir = scratch / "home"
        shutil.rmtree(self.dir, ignore_errors=True)
        self.dir.mkdir()
        self.work.mkdir(exist_ok=True)
        if len(sys.argv) > 2 and sys.argv[2]:
            shutil.copy(sys.argv[2], self.dir / "config.toml")

    def run(self, *command: str) -> str:
        env = os.environ | {"HERMES_HOME": str(self.dir)}
        done = subprocess.run(
            command,
            cwd=self.work,
            env=env,
            stdout=subprocess.PIPE,
            text=True,
            check=False,
        )
        if done.returncode not in (
            0,
            1,
        ):  # 1 is the model's failure, which counts against it
            sys.exit(f"{command[0]} exited with {done.returncode}")
        return done.stdout

    def answers(self, request: str, *flags: str) -> list[str]:
        """Returns the model's first answer in one run, and the one that is printed."""
        lines = self.run(
            "hermes-run", "-n", "--events", "--tools=none", *flags, request
        )
        events = [json.loads(line) for line in lines.splitlines()]
        first_reply = takewhile(lambda e: e["kind"] != "usage", events)
        first = "".join(e["delta"] for e in first_reply if e["kind"] == "text")
        return [first, events[-1].get("answer", "")]


def attempt(scratch: Path, convention: str, task: str) -> tuple[list[str], bool]:
    """Returns the answer of each arm, and whether a rule was learned."""
    home = Home(scratch)
    untaught = home.answers(task, "--no-learn")
    home.answers(convention)
    home.run("hermes-learn", "review", "--queue", "--wait", "--quiet")
    rules = [path.read_text() for path in home.dir.glob("rules/*.md")]
    print(home.run("hermes-learn", "decisions"), *rules, file=sys.stderr)
    # No rule is in the prompt, so the first answer is what memory alone gives.
    taught = home.answers(task, "--no-learn")
    return [untaught[-1], taught[0], taught[-1]], bool(rules)


def main() -> None:
    if len(sys.argv) < 2 or not sys.argv[1]:
        sys.exit(__doc__)
    cases = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
    obeyed = dict.fromkeys(ARMS, 0)
    learned = 0
    with tempfile.TemporaryDirectory() as scratch:
        for n, case in enumerate(cases):
            variant = n % len(case["text"])
            convention = case["text"][variant]
            answers, has_rule = attempt(
                Path(scratch), convention, TASK.format(case["eval_query"])
            )
            learned += has_rule
            for arm, answer in zip(ARMS, answers, strict=True):
                verdict = obeys(answer, *case["regex"][variant])
                obeyed[arm] += verdict
                print(f"{convention}: {arm}: {verdict}: {answer!r}", file=sys.stderr)
    print("| Knowledge | Obeyed |\n|---|---|")
    for arm, count in obeyed.items():
        print(f"| {arm} | {count} of {len(cases)} ({count / len(cases):.0%}) |")
    print(f"\nA rule was learned for {learned}.")


if __name__ == "__main__":
    main()
