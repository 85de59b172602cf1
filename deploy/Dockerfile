# From the repository's root: docker build -f deploy/Dockerfile -t windvane .

# The full image has a compiler, for any dependency that lacks a wheel.
FROM python:3.14-trixie AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/windvane \
    && /opt/windvane/bin/pip install --no-cache-dir --constraint constraints.txt '.[postgres]'

FROM python:3.14-slim-trixie
RUN useradd --uid 10001 --home-dir /data --no-create-home windvane \
    && install -d -o windvane -g windvane /data /var/cache/windvane
COPY --from=build /opt/windvane /opt/windvane
ENV PATH=/opt/windvane/bin:$PATH \
    NUMBA_CACHE_DIR=/var/cache/windvane \
    PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
RUN python -m stream_app.kernels
EXPOSE 8750
ENTRYPOINT ["windvane"]
CMD ["--help"]
