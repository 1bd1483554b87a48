FROM python:3.15-slim AS build
RUN python -m venv /opt/graphgauge
COPY . /src
RUN /opt/graphgauge/bin/pip install --no-cache-dir --constraint /src/constraints.txt '/src[parquet]'

FROM python:3.15-slim
RUN useradd --uid 10001 --create-home graphgauge && install -d -m 700 -o graphgauge /data
COPY --from=build /opt/graphgauge /opt/graphgauge
# The package's folder is not writable, so compiled walks are cached in the user's home.
ENV PATH=/opt/graphgauge/bin:$PATH NUMBA_CACHE_DIR=/home/graphgauge/numba
USER 10001
WORKDIR /home/graphgauge
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
# On its own the image is the whole service: give it GRAPHGAUGE_TOKEN and a volume at /data.
CMD ["graphgauge", "serve", "--host", "0.0.0.0", "--port", "8000", "--data-dir", "/data"]
