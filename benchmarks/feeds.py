"""The delay and the cost of live inputs, on a real `windvane run` with the demo's posts."""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx

from producers.demo.scenario import scenario


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure(name, process, action, parts):
    """Print the median delay of `action` over the parts, and the CPU time for each post."""
    delays, before = [], cpu_seconds(process)
    for part in parts:
        start = time.perf_counter()
        action(part)
        delays.append(time.perf_counter() - start)
    cost = (cpu_seconds(process) - before) / sum(map(len, parts))
    print(f"{name:<24} {median(delays) * 1000:>6.0f} ms {cost * 1000:>8.1f} ms of CPU a post")


def drive(process, file, client, rounds):
    posts = iter(scenario())

    def parts(count, size):
        return [[next(posts) for _ in range(size)] for _ in range(count)]

    def send(part):
        client.post("/api/posts", json=part).raise_for_status()

    def stored():
        page = client.get("/metrics").text
        return float(re.search(r'windvane_inputs_total\{outcome="stored"\} (\S+)', page)[1])

    def append(part):
        wanted = stored() + len(part)
        with file.open("a") as lines:
            lines.writelines(json.dumps(post) + "\n" for post in part)
        while stored() < wanted:
            time.sleep(0.05)

    send(*parts(1, 300))
    time.sleep(10)  # the kernels load, and the first windows' jobs end
    measure("POST, 1 post", process, send, parts(10 * rounds, 1))
    measure("POST, 100 posts", process, send, parts(rounds, 100))
    measure("--follow, 10 lines", process, append, parts(rounds, 10))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10, choices=range(1, 26), metavar="1..25")
    rounds = parser.parse_args().rounds
    with TemporaryDirectory() as folder:
        (file := Path(folder, "posts.jsonl")).touch()
        command = [Path(sys.executable).with_name("windvane"), "run", "--follow", file]
        settings = {"WINDVANE_HTTP__ADDRESS": "127.0.0.1:0", "WINDVANE_HTTP__STORE_METRICS": "0"}
        options = {"cwd": folder, "env": os.environ | settings, "text": True}
        with subprocess.Popen(command, stderr=subprocess.PIPE, **options) as process:
            try:
                url = re.search(r"http://[\d.:]+", process.stderr.readline())[0]
                with httpx.Client(base_url=url, trust_env=False, timeout=120) as client:
                    drive(process, file, client, rounds)
            finally:
                process.kill()


if __name__ == "__main__":
    main()
