"""Usage: follow_page.py PAGE BUILD NVCC

Does what a page of the docs shows, as its reader would: in one shell, in an empty home folder,
with wb and nvcc on PATH. It also follows the page's links. A fence says what its block is:

    ```sh              commands that must succeed
    ```console         `$ command` lines, which may also exit with 1, and their output
    ```console exact   the same, and what is shown between "..." must really be printed
    ```sh checkout     commands for the top of a built checkout
    ```sh no-run       commands that need a GPU, root, an outside service or minutes
    ```c file=NAME     a file that the reader saves

setup/PAGE.sh, if there is one, first makes the files that the reader is taken to have.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
BLOCK = re.compile(r"^```(\w*)(.*)\n((?:.*\n)*?)```$", re.MULTILINE)
PROMPT = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
LINK = re.compile(r"\]\((?!\w+:)([^)\s]+)[^)]*\)")
HEADING = re.compile(r"^#+ (.*)$", re.MULTILINE)


def save(name, text):
    path = shlex.quote(name)
    script = f'mkdir -p "$(dirname {path})"; printf %s {shlex.quote(text)} >{path}\n'
    return script + (f"chmod +x {path}\n" if text.startswith("#!") else "")


def session(text, exact):
    script = ""
    for command, shown in PROMPT.findall(text):
        script += f'{{ {command}\n}} >"$PRINTED" 2>&1 || status=$?; cat "$PRINTED"\n'
        script += "((${status-0} < 2)); unset status\n"
        for passage in shown.split("...") if exact else []:
            words = shlex.quote(" ".join(["", *passage.split(), ""]))
            script += f'[[ " $(tr -s "[:space:]" " " <"$PRINTED") " == *{words}* ]]\n'
    return script


def script_for(language, words, text):
    names = [word.removeprefix("file=") for word in words if word.startswith("file=")]
    if names:
        return save(names[0], text)
    if "no-run" in words:
        return ""
    if language == "console":
        return session(text, "exact" in words)
    if language in ("sh", "bash"):
        return f'pushd "$CHECKOUT"\n{text}popd\n' if "checkout" in words else text
    return ""


def leads_somewhere(page, link):
    """Whether the file is there and, after a #, has a heading that GitHub gives that anchor."""
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    if not anchor or not target.exists():
        return target.exists()
    headings = HEADING.findall(BLOCK.sub("", target.read_text()))
    return anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def follow(page, build, nvcc):
    """Returns what went wrong, or an empty string."""
    text = page.read_text()
    links = LINK.findall(re.sub(r"`[^`\n]*`", "", BLOCK.sub("", text)))
    if dead := [link for link in links if not leads_somewhere(page, link)]:
        return f"{page}: nothing is at {', '.join(dead)}"

    setup = HERE / "setup" / f"{page.stem}.sh"
    script = setup.read_text() if setup.exists() else ""
    for language, words, block in BLOCK.findall(text):
        script += script_for(language, words.split(), block)

    with tempfile.TemporaryDirectory() as scratch:
        home, checkout = Path(scratch, "home"), Path(scratch, "checkout")
        home.mkdir()
        checkout.mkdir()
        (checkout / "build").symlink_to(build)
        environment = os.environ | {
            "HOME": str(home),
            "PATH": os.pathsep.join([str(build), str(nvcc.parent), os.environ["PATH"]]),
            "CHECKOUT": str(checkout),
            "PRINTED": f"{scratch}/printed",
            "SOURCE": str(HERE.parent.parent),
        }
        done = subprocess.run(
            ["bash", "-euxc", script],
            cwd=home,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
    return f"{done.stdout}\n{page}: the last command failed" if done.returncode else ""


if __name__ == "__main__":
    sys.exit(follow(*(Path(argument).absolute() for argument in sys.argv[1:])) or 0)
