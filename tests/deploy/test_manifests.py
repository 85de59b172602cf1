"""What can be checked of the Compose file and the Kubernetes manifests with nothing to run them."""

import json
import os
import shutil
import subprocess

import kubernetes_validate
import pytest
import yaml

from stream_app.settings import load_settings
from tests.support.monitoring import DEPLOY, TOKEN, checked, program

SECRETS = dict.fromkeys(
    ["AUTHOR_KEY", "GRAFANA_PASSWORD", "HTTP_TOKEN", "POSTGRES_PASSWORD"], TOKEN
)


@pytest.fixture
def compose():
    plugin = ["docker", "compose"]
    if shutil.which("docker") and not subprocess.run(plugin, capture_output=True).returncode:
        command = plugin
    else:
        command = [program("docker-compose")]
    files = "--file", DEPLOY / "compose.yaml", "--env-file", os.devnull
    return *command, *files, "config", "--format", "json"


def settings_under(environment, file, monkeypatch):
    with monkeypatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        settings = load_settings(file)
    known = {f"WINDVANE_{name.upper()}" for name in type(settings).model_fields}
    assert {name.partition("__")[0] for name in environment if "WINDVANE" in name} <= known
    return settings


def test_compose_publishes_on_loopback_alone_and_gives_settings_that_load(compose, monkeypatch):
    services = json.loads(checked(*compose, env=os.environ | SECRETS))["services"]
    for service in services.values():
        assert {port["host_ip"] for port in service.get("ports", ())} <= {"127.0.0.1"}
        mounted = [volume for volume in service["volumes"] if volume["type"] == "bind"]
        assert all(os.path.exists(volume["source"]) for volume in mounted)
    for role in ("enrich", "track", "console"):
        environment = services[role]["environment"]
        http = settings_under(environment, DEPLOY / "settings.toml", monkeypatch).http
        assert (http.wanted, http.token.get_secret_value()) == (True, TOKEN)
        assert ("PGPASSWORD" in environment) == (role != "enrich")


@pytest.mark.parametrize("missing", SECRETS)
def test_compose_has_no_default_secret(compose, missing):
    environment = os.environ | SECRETS | {missing: ""}
    done = subprocess.run(compose, env=environment, capture_output=True, text=True)
    assert done.returncode
    assert missing in done.stderr


def test_the_kubernetes_manifests_fit_their_schemas_and_give_settings_that_load(monkeypatch):
    folder = DEPLOY / "kubernetes"
    resources = list(yaml.safe_load_all(checked(program("kubectl"), "kustomize", folder)))
    for resource in resources:
        kubernetes_validate.validate(resource, kubernetes_validate.latest_version(), strict=True)
    pods = [found["spec"]["template"] for found in resources if found["kind"] == "Deployment"]
    for service in (found for found in resources if found["kind"] == "Service"):
        selector = service["spec"]["selector"].items()
        assert sum(selector <= pod["metadata"]["labels"].items() for pod in pods) == 1
    assert len(pods) == 3
    for pod in pods:
        [container] = pod["spec"]["containers"]
        assert pod["spec"]["securityContext"]["runAsNonRoot"]
        environment = {entry["name"]: entry.get("value", TOKEN) for entry in container["env"]}
        http = settings_under(environment, folder / "settings.toml", monkeypatch).http
        assert http.endpoint()[1] == container["ports"][0]["containerPort"]
