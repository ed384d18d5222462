import importlib.util
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import settings as hypothesis_settings

from maskwire.config import load_settings
from maskwire.server import Server, listen
from tests.support import scripted
from tests.support.clients import ADMIN_TOKEN, Client, require

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=300)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    wanted = scripted.environment(folder)
    for name in os.environ.keys() - wanted.keys():
        monkeypatch.delenv(name)
    for name in ("HOME", "HF_HOME"):
        monkeypatch.setenv(name, wanted[name])
    return folder


@pytest.fixture
def provider():
    with scripted.Provider() as server:
        yield server
        server.shutdown()


@pytest.fixture
def start(provider):
    """Starts a proxy on a real socket, in a thread of this process."""
    stops = []

    def start_proxy(**flags):
        settings = load_settings(
            {"upstream": f"{provider.url}/v1", "port": 0, "admin_token": ADMIN_TOKEN} | flags, None
        )
        with ThreadPoolExecutor() as pool:  # the browser tests keep an event loop running in this thread
            server = pool.submit(Server, settings).result()
        listener, url = listen(settings)
        thread = threading.Thread(target=server.run, args=[listener])
        thread.start()
        client = Client(url)

        def stop():
            client.close()
            server.uvicorn.config.timeout_graceful_shutdown = 0.2
            server.uvicorn.should_exit = True
            thread.join()

        client.stop = stop
        stops.append(stop)
        return client

    yield start_proxy
    for stop in stops:
        stop()


@pytest.fixture
def proxy(start):
    return start()


@pytest.fixture
def command(home):
    def run(*words, variables=(), **options):
        options = {"capture_output": True, "text": True, "cwd": home, "timeout": 60, "input": ""} | options
        return subprocess.run(
            [sys.executable, "-m", "maskwire", *map(str, words)],
            env=scripted.environment(home) | dict(variables),
            **options,
        )

    return run


@pytest.fixture
def new_redis(tmp_path):
    require(shutil.which("redis-server"), "redis-server on PATH")
    servers = []

    def start_redis(*options):
        folder = tmp_path / f"redis{len(servers)}"
        folder.mkdir()
        servers.append(scripted.Redis(folder, *options))
        return servers[-1]

    yield start_redis
    for server in servers:
        server.kill()


@pytest.fixture
def model():
    from maskwire.models import PREPARED, folder_of
    from maskwire.settings import Settings

    folder = folder_of(Settings.model_fields["ner_model"].default)
    require(importlib.util.find_spec("onnxruntime") and (folder / PREPARED).exists(), "the model for names: make names")
    return folder
