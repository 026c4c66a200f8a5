from concurrent.futures import ThreadPoolExecutor

import pytest

from docmt.pipelines.on_ray import cluster


def test_a_thread_that_outlives_ray_does_not_start_another(monkeypatch):
    import ray

    class Started(Exception):
        pass

    def init(*_, **__):
        raise Started

    monkeypatch.setattr(ray, "init", init)  # no Ray ever starts here
    monkeypatch.setattr(cluster, "_start", lambda: None)
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    with cluster.connected():
        pass
    with ThreadPoolExecutor() as threads:
        assert "has not been started" in str(threads.submit(ray.put, 1).exception())
    with pytest.raises(Started):  # the caller's own use of Ray is as it was
        ray.put(1)
