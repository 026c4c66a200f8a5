# One image for the head and the GPU workers. From the repository's root:
#   docker build -f ops/Dockerfile -t docmt:latest .
# CUDA 13 comes in torch's wheels, so a GPU host needs only its driver and NVIDIA's container toolkit.
FROM python:3.11-slim-bookworm

# g++: Triton and torch.compile build kernels at run time. wget: KubeRay's probes.
# rsync, ssh: the cluster launcher. Apertium: the lexicons for --fix.
# Debian withdraws superseded versions, so pins would break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        g++ wget rsync openssh-client apertium-fra-cat apertium-spa-cat \
    && rm -rf /var/lib/apt/lists/*

# vllm, or base for an image without vLLM.
ARG LOCK=vllm

# The dependencies come first, so that a change to the code rebuilds none of their gigabytes.
# They go into /usr/local, which stays on the PATH when a login shell resets it.
# The launcher's head starts its workers with boto3.
WORKDIR /opt/docmt
COPY pyproject.toml requirements/${LOCK}.txt ./
RUN python -c "import sys, tomllib; \
project = tomllib.load(open('pyproject.toml', 'rb'))['project']; \
extras = project['optional-dependencies']; \
names = [*extras['all'][0].removeprefix('docmt[')[:-1].split(','), sys.argv[1]]; \
print(*project['dependencies'], *(e for n in names for e in extras.get(n, [])), 'boto3', sep='\n')" "$LOCK" >requirements.txt \
    && pip install --no-cache-dir --constraint "$LOCK.txt" --requirement requirements.txt

# The post-editor's taggers: one for every language that it is to read or mend.
ARG SPACY_MODELS="en_core_web_md fr_core_news_md es_core_news_md"
RUN for model in $SPACY_MODELS; do python -m spacy download "$model" --no-cache-dir || exit; done

# The launcher's files belong to the host's first user, 1000, and only their owner may read them.
# Where ray_bootstrap_config.yaml exists, Ray does not probe cloud metadata addresses.
RUN useradd --create-home --uid 1000 --shell /bin/bash docmt \
    && install --directory --owner docmt --group docmt /data /home/docmt/.ray \
    && echo '{}' >/home/docmt/ray_bootstrap_config.yaml \
    && chown docmt:docmt /home/docmt/ray_bootstrap_config.yaml

COPY examples examples
RUN --mount=target=/source,rw pip install --no-cache-dir --no-deps /source

# The launcher reads HOME from the image. Some Kubernetes hosts mount the driver in /usr/local/nvidia.
ENV HOME=/home/docmt \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64 \
    PYTHONUNBUFFERED=1 \
    RAY_USAGE_STATS_ENABLED=0 \
    VLLM_NO_USAGE_STATS=1 \
    HF_HUB_DISABLE_TELEMETRY=1
USER 1000:1000
WORKDIR /home/docmt

# No ENTRYPOINT: KubeRay and the launcher bring their own commands.
CMD ["docmt", "--help"]
