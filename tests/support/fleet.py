"""Real workers, a broker and a database, and the faults that can befall them."""

import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

SESSION = 6
_FOLDER = Path(__file__).parent


@contextmanager
def mock_cluster(*topics):
    """Give a mock broker's process and its address."""
    command = [sys.executable, _FOLDER / "mock_broker.py", *topics]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
    ) as mock:
        yield mock, mock.stdout.readline().strip()


class Fleet:
    """Each worker logs to a file of its own. None may end unless a fault ends it."""

    def __init__(self, mock, postgres, rng):
        self._mock, self._postgres, self._rng = mock, postgres, rng
        self._workers, self._logs, self._numbers = {"enrich": [], "track": []}, {}, count()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._logs:
            process.kill()
            process.wait()

    def join(self, role):
        """Add a worker. A third one replaces the first, which is asked to stop."""
        log = Path(f"{role}-{next(self._numbers)}.log")
        command = [sys.executable, _FOLDER / "slow_leader.py", "worker", "--role", role]
        with log.open("w") as file:
            process = subprocess.Popen(command, stderr=file)
        self._workers[role].append(process)
        self._logs[process] = log
        self.wait_until(lambda: "Consuming" in log.read_text() or self._was_refused(process))
        if len(self._workers[role]) > 2:
            leaving = self._workers[role].pop(0)
            leaving.terminate()
            assert leaving.wait(60) == 0 or self._was_refused(leaving), self._logs[
                leaving
            ].read_text()

    def kill(self, role):
        self._workers[role].remove(victim := self._rng.choice(self._workers[role]))
        victim.kill()
        self.join(role)

    def freeze(self, role):
        victim = self._rng.choice(self._workers[role])
        victim.send_signal(signal.SIGSTOP)
        time.sleep(SESSION * self._rng.uniform(1.2, 2.2))
        victim.send_signal(signal.SIGCONT)

    def lose_broker(self):
        print("down", file=self._mock.stdin)
        time.sleep(SESSION * self._rng.uniform(0.3, 2))
        print("up", file=self._mock.stdin)

    def lose_database(self):
        self._postgres.crash()
        time.sleep(self._rng.uniform(0, SESSION))
        self._postgres.start()

    def wait_until(self, condition, seconds=150):
        deadline = time.monotonic() + seconds
        while not condition():
            for role, process in [(r, p) for r, group in self._workers.items() for p in group]:
                if process.poll() is not None and process in self._workers[role]:
                    assert self._was_refused(process), self._logs[process].read_text()[-5000:]
                    self._workers[role].remove(process)
                    self.join(role)
            assert time.monotonic() < deadline, "timed out"
            time.sleep(0.2)

    def _was_refused(self, process):
        """See slow_leader.py: a member that is slower still is refused, and rightly exits."""
        return (
            "refused the worker (KafkaError: InvalidRequestError" in self._logs[process].read_text()
        )
