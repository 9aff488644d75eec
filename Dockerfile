# The workbench on top of Ghidra. "Docker" in docs/ghidra.md has the line that runs it.
FROM python:3.12-slim-bookworm AS python

FROM blacktop/ghidra:12.1.3

# The base image has no Python, and that of its Ubuntu may be too new for the JPype that this
# Ghidra's pyghidra pins. These packages are what the copied Python links against.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git libexpat1 libffi8 libsqlite3-0 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=python /usr/local /usr/local

COPY . /opt/source
RUN ldconfig \
    && python3 -m venv /opt/workbench \
    && /opt/workbench/bin/pip install --no-cache-dir "pyghidra==3.1.0" "/opt/source[ghidra]"

# HOME must be writable by whichever user id `docker run --user` gives.
ENV PATH=/opt/workbench/bin:$PATH \
    GHIDRA_INSTALL_DIR=/ghidra \
    HOME=/tmp \
    LANG=C.UTF-8
RUN HOME=/root workbench doctor

WORKDIR /project
ENTRYPOINT ["workbench"]
CMD ["--help"]
