"""A server's figures, for Prometheus."""

import time
from collections import Counter, deque
from collections.abc import Iterator, Mapping
from dataclasses import replace

from prometheus_client import CollectorRegistry, Histogram, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from docmt.schemas.document import Status
from docmt.schemas.service import State
from docmt.schemas.usage import Usage

_RECENT = 10  # samples, a second apart
_COUNTS = {
    "output_tokens": ("output_tokens", "Tokens that the engines have written."),
    "prompt_tokens": ("prompt_tokens", "Tokens that the engines have been sent."),
    "cached_tokens": ("cached_tokens", "Prompt tokens that were found in the KV cache."),
    "requests": ("engine_calls", "Calls to the engines."),
    "retries": ("retries", "Calls that repeated one whose reply was rejected."),
}
_SECONDS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)


class Monitor(Collector):
    def __init__(self) -> None:
        self.usage = Usage()
        self.segments: Counter[Status] = Counter()
        self.responses: Counter[int] = Counter()
        self.replicas = 0
        self._open_requests = 0
        self._jobs: Mapping[State, int] = {}
        self._samples = deque([(time.monotonic(), Usage())], maxlen=_RECENT)
        self._registry = CollectorRegistry()
        self._registry.register(self)
        self.seconds = Histogram(
            "docmt_request_seconds",
            "The time taken to translate a request.",
            buckets=_SECONDS,
            registry=self._registry,
        )

    def spend(self, usage: Usage) -> None:
        self.usage += usage

    def sample(self) -> None:
        self._samples.append((time.monotonic(), replace(self.usage)))

    def render(self, open_requests: int, jobs: Mapping[State, int]) -> bytes:
        self._open_requests, self._jobs = open_requests, jobs
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        for field, (name, meaning) in _COUNTS.items():
            yield CounterMetricFamily(f"docmt_{name}", meaning, getattr(self.usage, field))
        then, before = self._samples[0]
        recent = self.usage - before
        gauges = {
            "tokens_per_second": (
                "Output tokens, over the last ten seconds.",
                recent.output_tokens / (time.monotonic() - then),
            ),
            "cache_hit_ratio": (
                "The share of prompt tokens that were cached, over the last ten seconds.",
                recent.cached_tokens / max(1, recent.prompt_tokens),
            ),
            "open_requests": ("Requests being served or queued.", self._open_requests),
            "replicas": ("Copies of the model that are up.", self.replicas),
        }
        for name, (meaning, value) in gauges.items():
            yield GaugeMetricFamily(f"docmt_{name}", meaning, value)
        jobs = GaugeMetricFamily("docmt_jobs", "Jobs that are kept.", labels=["state"])
        for state in State:
            jobs.add_metric([state], self._jobs.get(state, 0))
        segments = CounterMetricFamily(
            "docmt_segments", "Those of finished requests and jobs.", labels=["status"]
        )
        for status in Status:
            segments.add_metric([status], self.segments[status])
        responses = CounterMetricFamily("docmt_responses", "HTTP responses.", labels=["code"])
        for code, count in sorted(self.responses.items()):
            responses.add_metric([str(code)], count)
        yield from (jobs, segments, responses)
