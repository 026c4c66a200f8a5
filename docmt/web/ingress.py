"""The whole server as one Ray Serve application, for a Serve config or a KubeRay RayService."""

from typing import Any

from fastapi import FastAPI
from ray import serve

from docmt.pipelines.configuration import load_server_settings
from docmt.pipelines.on_ray import cluster
from docmt.pipelines.serving import deployments, on_ray
from docmt.pipelines.serving.offer import Offer
from docmt.web.app import build
from docmt.web.guards import api_key


class Gateway:
    def __init__(self, offer: Offer, translator: Any) -> None:
        deployments.keep_to_node_address()
        application = serve.get_replica_context().app_name
        self._app = build(on_ray.service(offer, application), api_key(None))

    def __serve_build_asgi_app__(self) -> FastAPI:
        return self._app


def application(arguments: dict[str, Any]) -> Any:
    """The arguments are settings, spelled as in Python. The gateway runs on the head node."""
    settings = load_server_settings(**arguments)
    nodes, head = cluster.nodes(), cluster.head_node()
    offer = deployments.placed(Offer.of(settings, lambda: any(n.gpus for n in nodes)), nodes)
    gateway = serve.deployment(
        serve.ingress()(Gateway),
        ray_actor_options={"num_cpus": 0, "label_selector": head},
        **deployments.SHARED,
    )
    return gateway.bind(offer, deployments.translator(offer, head))
