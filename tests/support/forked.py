"""Run the command's own `main` in a new process, forked from one that has the libraries loaded.

That saves each call a second or two. Windvane's own modules are still imported afresh.
"""

import multiprocessing
import os
import sys
from pathlib import Path
from subprocess import CompletedProcess, TimeoutExpired
from tempfile import TemporaryDirectory

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tests.support.libraries", __name__])


def run_forked(arguments, timeout):
    with TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("out", "err")]
        process = _CONTEXT.Process(target=_main, args=[arguments, dict(os.environ), files])
        process.start()
        process.join(timeout)
        if process.exitcode is None:
            process.kill()
            raise TimeoutExpired(arguments, timeout)
        streams = (file.read_text(encoding="utf-8") for file in files)
        return CompletedProcess(arguments, process.exitcode, *streams)


def _main(arguments, environment, files):
    os.environ.clear()
    os.environ.update(environment)
    for number, file in enumerate(files, 1):
        os.dup2(os.open(file, os.O_WRONLY | os.O_CREAT), number)
    sys.argv = ["windvane", *arguments]
    from stream_app.cli.main import main

    main()
