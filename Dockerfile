# docker build -t fourlens .                  serves, without TensorFlow
# docker build -t fourlens --target full .    also trains networks
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS system
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends libexpat1 tesseract-ocr \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -m 1777 /data
ENV PATH=/opt/fourlens/bin:$PATH

FROM system AS build
WORKDIR /source
COPY requirements requirements
RUN python3 -m venv /opt/fourlens && pip install --no-cache-dir -r requirements/serve.txt
COPY . .
# hadolint ignore=DL3013
RUN pip install --no-cache-dir --no-deps . \
    && NUMBA_CACHE_DIR=/opt/fourlens/kernels python -c \
        "from fourlens.core.registry import PIPELINES, load; [load(p).warm_up() for p in PIPELINES]" \
    && chmod -R a+rX /opt/fourlens/kernels

FROM build AS build-full
RUN pip install --no-cache-dir -r requirements/train.txt

FROM system AS runtime
# All that is written goes to the volume, so the root can be read-only and the user anyone.
ENV FOURLENS_HOME=/data/home HOME=/data TMPDIR=/data NUMBA_CACHE_DIR=/data/kernels
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz')"]
USER 10001
# numba uses its cache only where it can write.
ENTRYPOINT ["sh", "-c", "cp -ru /opt/fourlens/kernels /data 2>/dev/null; exec fourlens \"$@\"", "--"]
CMD ["serve", "--host", "0.0.0.0"]

FROM runtime AS full
COPY --from=build-full /opt/fourlens /opt/fourlens

FROM runtime AS serve
COPY --from=build /opt/fourlens /opt/fourlens
