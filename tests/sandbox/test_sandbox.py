"""Each promise of docs/sandbox.md, on this test's own files, processes and listeners.

What must be denied is first shown to work with the sandbox off. As root, everything is done again
as an ordinary user.
"""

import fcntl
import os
import re
import resource
import shutil
import signal
import socket
import subprocess
import tempfile
import termios
import time
import unittest
from pathlib import Path

IS_ROOT = os.geteuid() == 0
NOBODY = 65534


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    raise AssertionError("it never happened")


class Sandboxed(unittest.TestCase):
    user = None
    mode = "confined"
    settings = {}

    def setUp(self):
        self.home = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.home)
        self.tools, self.scratch = self.home / "tools", self.home / "scratch"
        self.tools.mkdir()
        self.scratch.mkdir()
        self.driver = shutil.copy(os.environ["DRIVER"], self.tools)
        self.program = shutil.copy(os.environ["ATTEMPT"], self.tools)
        for path in (self.home, self.tools, self.scratch, *self.tools.iterdir()):
            self.own(path, 0o755)

    def own(self, path, mode):
        path.chmod(mode)
        if self.user:
            os.chown(path, self.user, self.user)
        return path

    def file(self, path, mode=0o644):
        path.write_text("42")
        return self.own(path, mode)

    def spawn(self, *argv, **options):
        environment = {"TMPDIR": str(self.scratch), "PATH": "/usr/bin:/bin", "SECRET": "1"}
        environment.update(self.settings)
        process = subprocess.Popen(
            [str(word) for word in argv], stdout=subprocess.PIPE, text=True, env=environment,
            user=self.user, group=self.user, start_new_session=True, **options)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def start(self, *argv, mode=None, seconds=30, **options):
        return self.spawn(self.driver, mode or self.mode, seconds, self.tools, *argv, **options)

    def finish(self, process):
        ending, _, self.output = process.stdout.read().partition("\n")
        self.assertEqual(process.wait(), 0)
        if ending == "unavailable 0":
            self.skipTest(self.output)
        return ending

    def attempt(self, *argv, **options):
        return self.finish(self.start(self.program, *argv, **options))

    def assert_denied(self, *argv, modes=None):
        for mode in modes or {self.mode, "gpu" if self.mode == "confined" else self.mode}:
            self.assertEqual(self.attempt(*argv, mode=mode), "exited 1", (mode, argv))
        self.assertEqual(self.attempt(*argv, mode="open"), "exited 0", argv)

    def add_companion(self):
        """It lies outside what the program may read."""
        companion = self.own(Path(shutil.copy(os.environ["COMPANION"], self.home)), 0o755)
        self.settings = {"COMPANION": str(companion)}
        return str(companion)

    def programs(self, path=None):
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if (process / "cmdline").read_bytes().startswith((path or self.program).encode()):
                    found.append(int(process.name))
            except OSError:
                pass
        return found


class Isolation:
    """Holds with or without Landlock."""

    def test_works_in_its_folder_with_its_streams(self):
        script = "read word; mkdir d; echo $word $GIVEN >d/a; mv d/a b; cat b; echo oops >&2; exit 3"
        self.assertEqual(self.finish(self.start("sh", "-c", script)), "exited 3")
        self.assertEqual(self.output, "typed 1\noops\n")

    def test_private_files_stay_unread(self):
        answers = self.home / "answers"
        answers.mkdir()
        self.own(answers, 0o700)
        self.assert_denied("read", self.file(answers / "output.raw"))
        self.assert_denied("list", answers)

    def test_readable_files_stay_unchanged(self):
        for action in ("write", "truncate", "chmod", "fchmod", "touch", "remove"):
            self.assert_denied(action, self.file(self.tools / "wb.h"))

    def test_copies_a_file_as_the_standard_library_does(self):
        for mode in (self.mode, "gpu"):
            self.assertEqual((self.attempt("copy", mode=mode), self.output), ("exited 0", ""))

    def test_a_refused_call_is_named_and_an_ordinary_failure_is_not(self):
        self.attempt("pipe")
        self.assertRegex(self.output, r"^\nrefused: .* the system call mknod(at)?\.$")
        for argv in (("write", self.home / "absent/note"), ("read", "absent"), ("write", "/dev/null")):
            self.attempt(*argv)
            self.assertEqual(self.output, "", argv)
        self.attempt("threads", 2, seconds=0.1)
        self.assertEqual(self.output, "")

    def test_the_companion_is_out_of_reach_and_writes_nothing(self):
        self.add_companion()
        for target in ("signal", "environ", "fd/1"):
            self.assert_denied("reach-companion", target, modes=[self.mode])
        for mode, wrote in ((self.mode, 0), ("open", 1)):
            self.attempt("share", "w", 0, 0, mode=mode)
            self.assertEqual(self.output, f"\ncompanion succeeded: {wrote}w")

    def test_only_the_companion_sees_how_many_jobs_run(self):
        self.add_companion()
        self.attempt("share", "r", 0, 0)
        self.assertEqual(self.output, "\ncompanion succeeded: 1r")
        self.finish(self.start("sh", "-c", "if (true <&5) 2>/dev/null; then echo open; else echo closed; fi"))
        self.assertIn("closed", self.output)

    def test_only_the_companion_keeps_our_library_path(self):
        self.add_companion()
        self.settings["LD_LIBRARY_PATH"] = "/opt/module/lib"
        self.attempt("share", "e", 0, 0)
        self.assertEqual(self.output, "\ncompanion succeeded: /opt/module/libe")
        self.assert_denied("variable", "LD_LIBRARY_PATH", modes=[self.mode])

    def test_leaves_no_link_or_pipe_for_the_grader_to_open(self):
        self.assert_denied("link", self.file(self.home / "output.raw"))
        self.assert_denied("pipe")

    def test_environment_is_hidden(self):
        self.assert_denied("variable", "SECRET")
        self.assert_denied("read", f"/proc/{self.spawn('sleep', 60).pid}/environ")

    def test_the_terminal_is_out_of_reach(self):
        leader, follower = os.openpty()
        self.addCleanup(os.close, leader)
        self.addCleanup(os.close, follower)
        terminal = {"preexec_fn": lambda: fcntl.ioctl(follower, termios.TIOCSCTTY, 0)}
        self.assertEqual(self.attempt("read", "/dev/tty", **terminal), "exited 1")
        self.assertEqual(self.spawn(self.program, "read", "/dev/tty", **terminal).wait(), 0)

    def test_no_network(self):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.assert_denied("tcp", listener.getsockname()[1])
        with socket.socket(type=socket.SOCK_DGRAM) as listener:
            listener.bind(("127.0.0.1", 0))
            self.assert_denied("udp", listener.getsockname()[1])
        with socket.create_server(str(self.home / "socket"), family=socket.AF_UNIX):
            self.assert_denied("unix", self.own(self.home / "socket", 0o777))

    def test_other_processes_are_out_of_reach(self):
        bystander = self.spawn("sleep", 60).pid
        for action in ("signal", "own-signals", "limit", "slow"):
            self.assert_denied(action, bystander)

    def test_students_running_at_once_cannot_reach_each_other(self):
        self.attempt("user")
        self.start(self.program, "sleep")
        wait_until(self.programs)
        (other,), (folder,) = self.programs(), self.scratch.iterdir()
        self.assert_denied("list", folder)
        self.assert_denied("write", folder / "answer")
        self.assert_denied("read", f"/proc/{other}/environ")
        self.assert_denied("signal", other)

    def test_an_outside_kill_is_not_the_programs_fault(self):
        self.assertEqual(self.attempt("abort"), f"signaled {signal.SIGABRT}")
        run = self.start(self.program, "sleep")
        wait_until(self.programs)
        os.kill(self.programs()[0], signal.SIGKILL)
        self.assertEqual(self.finish(run), "failed 9")


class Limits:
    def test_time(self):
        self.assertEqual(self.attempt("spin", 0.02, seconds=0.2), "exited 0")
        self.assertEqual(self.attempt("spin", 100, seconds=0.1), "time 0")

    def test_a_sleeper_ends_and_is_warned_first(self):
        self.assertEqual(self.attempt("sleep", seconds=0.2), "time 0")
        self.assertEqual(self.output, "goodbye")
        self.assertEqual(self.attempt("stubborn", seconds=0.1), "time 0")

    def test_memory(self):
        self.assertEqual(self.attempt("memory"), "memory 0")
        self.assertEqual(self.attempt("shared-memory"), "memory 0")

    def test_output(self):
        self.assertEqual(self.attempt("print", 65536), "exited 0")
        self.assertEqual(self.attempt("print", 200000), "output 0")
        self.assertEqual(len(self.output), 65536)

    def test_files(self):
        self.assertEqual(self.attempt("file", 1 << 19), "exited 0")
        for argv in (("file", 2 << 20), ("files", 8), ("files", 1100), ("nameless-files", 9)):
            self.assertRegex(self.attempt(*argv), "^file ")

    def test_tasks(self):
        self.assertEqual(self.attempt("threads", 8, seconds=0.1), "time 0")
        self.assertEqual(self.attempt("threads", 20), "tasks 0")
        self.assertEqual(self.attempt("processes", 20), "tasks 0")
        self.assertEqual(self.programs(), [])

    def test_nothing_is_left_running(self):
        self.assertEqual(self.attempt("leave-child", 0), "exited 0")
        self.assertEqual(self.programs(), [])

    def test_nothing_is_left_when_the_caller_is_killed(self):
        self.attempt("user")
        run = self.start(self.program, "leave-child", 60)
        wait_until(lambda: len(self.programs()) == 2)
        os.killpg(run.pid, signal.SIGKILL)
        started = time.monotonic()
        wait_until(lambda: not self.programs())
        self.assertLess(time.monotonic() - started, 50, "they only ended by themselves")

    def test_the_companion_finishes_after_the_program(self):
        self.add_companion()
        self.assertEqual(self.attempt("share", "ab", 0, 0), "exited 0")
        self.assertEqual(self.output, "\ncompanion succeeded: ab")
        self.assertEqual(self.attempt("share", "x", 0, 0), "exited 0")
        self.assertEqual(self.output, "\ncompanion failed: ")

    def test_the_companions_time_counts_and_it_still_reports(self):
        self.add_companion()
        for sleep in (0, 60):
            self.assertEqual(self.attempt("share", "l", 0, sleep, seconds=0.2), "time 0")
            self.assertEqual(self.output, "\ncompanion succeeded: stopped")

    def test_shared_memory_counts_once_whether_mapped_or_not(self):
        self.add_companion()
        self.assertEqual(self.attempt("share", "s", 20, 0.2), "exited 0")
        self.assertEqual(self.attempt("share", "p", 20, 60), "memory 0")
        self.assertEqual(self.attempt("share-and-unmap", "a", 40, 60), "memory 0")

    def test_no_companion_outlives_a_killed_caller(self):
        companion = self.add_companion()
        self.attempt("user")
        run = self.start(self.program, "share", "l", 0, 600, seconds=600)
        wait_until(lambda: self.programs() and self.programs(companion))
        os.killpg(run.pid, signal.SIGKILL)
        wait_until(lambda: not self.programs(companion))

    def test_the_machines_own_limits_are_not_the_programs_fault(self):
        def under(limit, size):
            return {"preexec_fn": lambda: resource.setrlimit(limit, (size, size))}

        self.attempt("user", **under(resource.RLIMIT_AS, 24 << 20))
        self.assertRegex(self.output, "capped: .* 32 MB .* ulimit -v .* 24 MB")
        self.attempt("user", **under(resource.RLIMIT_AS, 64 << 20))
        self.assertNotIn("capped", self.output)
        ending = self.attempt("file", 1 << 19, **under(resource.RLIMIT_FSIZE, 1 << 18))
        self.assertEqual(ending, f"failed {signal.SIGXFSZ}")
        self.assertIn("ulimit -f", self.output)

    def test_a_missing_program_is_our_failure(self):
        self.assertRegex(self.finish(self.start(self.tools / "missing")), "^failed")
        self.assertIn("missing: No such file", self.output)


class Open(Limits, Sandboxed):
    mode = "open"

    def test_a_busy_machine_causes_no_timeout(self):
        one_core = {"preexec_fn": lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])}
        for _ in range(9):
            self.spawn(self.program, "spin", 60, **one_core)
        self.assertEqual(self.attempt("spin", 1.2, seconds=0.6, **one_core), "exited 0")


class Confined(Isolation, Limits, Sandboxed):
    def test_public_files_stay_unread_too(self):
        self.assert_denied("read", self.file(self.home / "solution.cu"))
        self.assert_denied("list", self.home)
        self.assertEqual(self.attempt("read", self.file(self.tools / "wb.h")), "exited 0")

    def test_no_writing_in_a_public_folder(self):
        self.assert_denied("write", self.own(self.home, 0o777) / "note")
        self.attempt("write", self.home / "note")
        self.assertIn(f"refused to let it write {self.home}/note.", self.output)

    def test_a_kernel_that_refuses_scopes_still_confines(self):
        self.settings = {"LD_PRELOAD": shutil.copy(os.environ["NO_SCOPES"], self.tools)}
        self.assert_denied("read", self.file(self.home / "solution.cu"))
        self.assert_denied("signal", self.spawn("sleep", 60).pid)

    def test_the_program_cannot_read_its_companions_executable(self):
        self.assert_denied("read", self.add_companion(), modes=[self.mode])

    def test_command_lines_are_hidden(self):
        self.assert_denied("read", f"/proc/{self.spawn('sleep', 60).pid}/cmdline")
        self.assertEqual(self.attempt("read", "/proc/self/maps"), "exited 0")

    def test_tools_may_lie_under_a_closed_home(self):
        self.home.chmod(0o700)
        self.assertEqual(self.attempt("read", self.file(self.tools / "wb.h")), "exited 0")


@unittest.skipUnless(IS_ROOT, "Confined has run as an ordinary user already")
class ConfinedAsOrdinaryUser(Confined):
    user = NOBODY


@unittest.skipUnless(IS_ROOT, "only root can change user")
class OtherUser(Isolation, Sandboxed):
    mode = "other-user"

    def test_root_is_given_up(self):
        for mode in ("other-user", "confined"):
            self.attempt("user", mode=mode)
            self.assertRegex(self.output, r"^6\d{4} 0$")
        self.attempt("user", mode="open")
        self.assertRegex(self.output, "^0 ")

    def test_the_companion_is_yet_another_user(self):
        self.add_companion()
        self.finish(self.start("sh", "-c", "id -u; printf u >&3; sleep 0.1"))
        users = re.findall(r"6\d{4}", self.output)
        self.assertEqual(len(set(users)), 2, self.output)

    def test_tools_out_of_reach_are_our_failure(self):
        self.home.chmod(0o700)
        self.assertRegex(self.attempt("user"), "^failed")


class Shortage(Sandboxed):
    """The machine is this test's own mounts, in a private namespace."""

    def run_after(self, preparation, script):
        if subprocess.run(["unshare", "-m", "true"], capture_output=True).returncode:
            self.skipTest("it cannot have mounts of its own")
        driver = [self.driver, "open", 30, self.tools, "sh", "-c", script]
        return self.finish(self.spawn("unshare", "-m", "sh", "-ec", f'{preparation}; exec "$@"', "sh", *driver))

    def test_a_failure_while_the_kernel_kills_for_memory(self):
        counters = self.home / "vmstat"
        mock = f"echo oom_kill 4 >{counters}; mount --bind {counters} /proc/vmstat"
        killing = f"echo oom_kill 5 >{counters}"
        self.assertEqual(self.run_after(mock, f"{killing}; exit 1"), "failed 1")
        self.assertIn("the machine was out of memory", self.output)
        self.assertEqual(self.run_after(mock, killing), "exited 0")
        self.assertEqual(self.run_after(mock, "exit 1"), "exited 1")

    def test_a_disk_that_is_full_only_while_it_runs(self):
        for room, filling in (("size=33m", "head -c 900k /dev/zero >a; head -c 900k /dev/zero >../b"),
                              ("nr_inodes=80", "touch $(seq 40)")):
            script = f"{filling}; sleep 30; rm -f * ../b; exit 1"
            self.assertEqual(self.run_after(f"mount -t tmpfs -o {room} none $TMPDIR", script), "failed 0")
            self.assertIn("No space left", self.output)


if __name__ == "__main__":
    unittest.main()
