"""The deployment files fit the schemas of the systems that read them. Nothing is deployed."""

import re
import shlex
import subprocess

import click
import jsonschema
import kubernetes_validate
import pytest
import yaml

from docmt.cli import docmt
from tests.samples import ROOT

OPS = ROOT / "ops"
MANIFESTS = ["kuberay/rayservice.yaml", "kuberay/rayjob.yaml", "sweep-cronjob.yaml"]
KUBERNETES = "1.31"


def load(name, typo=None):
    """A file's documents. A typo replaces a word, to show that a check can fail."""
    text = (OPS / name).read_text()
    return list(yaml.safe_load_all(text.replace(*typo) if typo else text))


def under(key, tree):
    """Every value of the key, at any depth."""
    if isinstance(tree, dict):
        for name, value in tree.items():
            yield from [value] if name == key else under(key, value)
    elif isinstance(tree, list):
        for value in tree:
            yield from under(key, value)


def check_cluster(config):
    from ray.autoscaler._private.util import prepare_config, validate_config

    validate_config(prepare_config(config))


def check_serve(config):
    """Serve ignores a key that it does not know, so all must come back from its schema."""
    from ray.serve.schema import ServeDeploySchema

    assert ServeDeploySchema.model_validate(config).model_dump(exclude_unset=True) == config


def check_manifest(documents):
    """Kubernetes' schemas lack KubeRay's own kinds, so only their pods are checked."""
    templates = list(under("template", documents))
    assert templates
    built_in = [document for document in documents if document["apiVersion"] != "ray.io/v1"]
    pods = [{"apiVersion": "v1", "kind": "Pod", **template} for template in templates]
    for resource in built_in + pods:
        kubernetes_validate.validate(resource, KUBERNETES, strict=True)


def parse(words):
    program, name, *arguments = words
    assert program == "docmt"
    return docmt.commands[name].make_context(name, arguments).params


def test_the_launcher_takes_the_cluster():
    check_cluster(*load("cluster.yaml"))
    with pytest.raises(jsonschema.ValidationError, match="auth_mod"):
        check_cluster(*load("cluster.yaml", ("auth_mode", "auth_mod")))


@pytest.mark.filterwarnings("ignore::DeprecationWarning:ray")
def test_serve_takes_its_config():
    check_serve(*load("serve.yaml"))
    with pytest.raises(AssertionError):
        check_serve(*load("serve.yaml", ("num_gpus", "num_gpu")))


def test_the_ray_service_holds_the_same_config():
    [inline] = under("serveConfigV2", load("kuberay/rayservice.yaml"))
    assert [yaml.safe_load(inline)] == load("serve.yaml")


@pytest.mark.parametrize("name", MANIFESTS)
def test_kubernetes_takes_the_manifest(name):
    check_manifest(load(name))
    with pytest.raises(kubernetes_validate.ValidationError, match="secretRef"):
        check_manifest(load(name, ("secretKeyRef", "secretRef")))


@pytest.mark.parametrize("lock", ["base.txt", "vllm.txt"])
def test_kuberay_is_told_the_images_ray_version(lock):
    locked = re.findall(r"^ray==(\S+)", (ROOT / "requirements" / lock).read_text(), re.MULTILINE)
    assert set(under("rayVersion", [load(name) for name in MANIFESTS])) == set(locked)


def test_batch_runs_have_a_fixed_number_of_workers():
    [cluster] = load("cluster.yaml")
    group = cluster["available_node_types"]["gpu"]
    assert group["min_workers"] == group["max_workers"]
    [[group]] = under("workerGroupSpecs", load("kuberay/rayjob.yaml"))
    assert group["minReplicas"] == group["replicas"] == group["maxReplicas"]


def test_the_ray_jobs_command_parses():
    [entrypoint] = under("entrypoint", load("kuberay/rayjob.yaml"))
    config = parse(shlex.split(entrypoint))["config"]
    assert (ROOT / config.removeprefix("/opt/docmt/")).is_file()
    with pytest.raises(click.NoSuchOption):
        parse(shlex.split(entrypoint.replace("--config", "--confg")))


def test_the_cron_jobs_command_parses():
    [command] = under("command", load("sweep-cronjob.yaml"))
    assert parse(command)["fresh"]


def test_the_cron_line_sweeps_and_reports_a_failure(tmp_path):
    [line] = re.findall(r"^[^#].*", (OPS / "crontab").read_text(), re.MULTILINE)
    command = line.split(maxsplit=5)[5]
    assert not re.search(r"(?<!\\)%", command)
    stand_in = tmp_path / "docmt/.venv/bin/docmt"
    stand_in.parent.mkdir(parents=True)
    stand_in.write_text('#!/bin/sh\necho docmt "$@"\nexit 3\n')
    stand_in.chmod(0o755)

    mail = subprocess.check_output(
        command.replace(r"\%", "%"), shell=True, env={"HOME": str(tmp_path)}, text=True
    )

    assert mail == "The sweep ended with exit status 3\n"
    [log] = tmp_path.glob("docmt/runs/sweep-????-??-??.log")
    assert parse(log.read_text().split())["fresh"]
