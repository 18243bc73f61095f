# The service, for other containers and machines:
#   docker build -t blocksift .
#   docker run --shm-size 1g -p 127.0.0.1:8000:8000 -e BLOCKSIFT_TOKEN=SECRET blocksift
FROM debian:bookworm-slim

# libatomic1 is for the Node that comes with Playwright.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        ca-certificates chromium-headless-shell fonts-liberation fonts-noto-cjk libatomic1 python3-venv tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 blocksift

COPY . /usr/src/blocksift
RUN python3 -m venv /opt/blocksift \
    && /opt/blocksift/bin/pip install --no-cache-dir -c /usr/src/blocksift/constraints.txt '/usr/src/blocksift[serve]'
ENV PATH=/opt/blocksift/bin:$PATH

# Chromium's sandbox cannot run as root. The user is a number, so that Kubernetes can see that it is not root.
USER 10001
WORKDIR /home/blocksift
EXPOSE 8000
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health'); assert c.getresponse().status == 200"]

# tini collects the processes that a browser leaves when it ends. Beyond loopback, `serve` demands BLOCKSIFT_TOKEN.
ENTRYPOINT ["tini", "-s", "--", "blocksift"]
CMD ["serve", "--host", "0.0.0.0"]
