"""Long uploads from the command line and the Python client, paced so that faults strike them."""

import contextlib
import hashlib
import random
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import hashlane
from tools.served import ENVIRONMENT, HASHLANE

PIECE_BYTES = 256 * 1024
UPLOADS = 8
LONGEST_SECONDS = 1800


def _by_command(address, pieces):
    command = [HASHLANE, "sum", "--server", address, "-"]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(command, env=ENVIRONMENT, **pipes) as process:
        for piece in pieces:
            process.stdin.write(piece)
        output, _ = process.communicate()
    assert process.returncode == 0
    return output.split()[0].decode()


def _by_python(address, pieces):
    with hashlane.Client(address) as client:
        return client.hash(pieces).hex


class Load:
    def __init__(self):
        self.sent = [0] * UPLOADS
        self.stop = threading.Event()

    def upload(self, address, index):
        expected, generator = hashlib.new("sha512_256"), random.Random(index)
        deadline = time.monotonic() + LONGEST_SECONDS

        def pieces():
            while not self.stop.wait(0.05) and time.monotonic() < deadline:
                piece = generator.randbytes(PIECE_BYTES)
                expected.update(piece)
                self.sent[index] += len(piece)
                yield piece

        send = (_by_command, _by_python)[index % 2]
        assert send(address, pieces()) == expected.hexdigest()

    def wait_for_progress(self, seconds=60):
        """Until each upload has sent more than buffers could hide, and so passed a checkpoint."""
        goals = [sent + (20 << 20) for sent in self.sent]
        deadline = time.monotonic() + seconds
        while any(sent < goal for sent, goal in zip(self.sent, goals, strict=True)):
            assert time.monotonic() < deadline, "an upload is stuck"
            time.sleep(0.1)


@contextlib.contextmanager
def under_load(address):
    """Every upload lasts for the whole block, and must end with the right digest."""
    load = Load()
    with ThreadPoolExecutor(UPLOADS) as pool:
        uploads = [pool.submit(load.upload, address, index) for index in range(UPLOADS)]
        try:
            load.wait_for_progress()
            yield load
            load.wait_for_progress()
        finally:
            load.stop.set()
            for upload in uploads:
                upload.result()
    print(f"{UPLOADS} uploads, {sum(load.sent) >> 20} MiB")
