# docker build -t fourlens .                  serving, without TensorFlow
# docker build -t fourlens --target full .    also trains networks
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
WORKDIR /source
COPY requirements requirements
RUN python3 -m venv /opt/fourlens \
    && /opt/fourlens/bin/pip install --no-cache-dir -r requirements/serve.txt
COPY . .
RUN /opt/fourlens/bin/pip install --no-cache-dir --no-deps .

FROM build AS build-full
RUN /opt/fourlens/bin/pip install --no-cache-dir -r requirements/train.txt

FROM ${BASE} AS system
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends libexpat1 tesseract-ocr \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -m 1777 /data
ENV PATH=/opt/fourlens/bin:$PATH FOURLENS_HOME=/data/home
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=90s CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz')"]
USER 10001
ENTRYPOINT ["fourlens"]
CMD ["serve", "--host", "0.0.0.0"]

FROM system AS full
COPY --from=build-full /opt/fourlens /opt/fourlens

FROM system AS serve
COPY --from=build /opt/fourlens /opt/fourlens
