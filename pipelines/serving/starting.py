"""Starts a service for this process. Every fault in the settings is found before a model loads."""

import hashlib
import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from docmt.pipelines.on_ray.pool import RayPool
from docmt.pipelines.serving.offer import Offer
from docmt.pipelines.serving.service import Service
from docmt.pipelines.storage import Location
from docmt.schemas.settings.server import ServerSettings

log = logging.getLogger(__name__)


@contextmanager
def started(settings: ServerSettings) -> Iterator[Service]:
    with RayPool() as pool:
        offer = Offer.of(settings, pool.has_gpu)
        folder = Location.of(offer.settings.jobs)
        with folder.locked("give this one another with --jobs"):  # only to see that it is free
            log.info("Loading %s on %s.", offer.card.name, offer.card.engine)
        nodes = pool.nodes  # before Ray is imported
        from docmt.pipelines.serving import deployments, on_ray

        # Named after the jobs, so that a server takes over what a killed one left on a cluster.
        place = hashlib.sha1(f"{socket.gethostname()}:{folder.identity}".encode()).hexdigest()
        with on_ray.deployed(deployments.placed(offer, nodes), f"docmt-{place[:8]}") as service:
            yield service
