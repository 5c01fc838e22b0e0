FROM python:3.15-slim
COPY pyproject.toml README.md LICENSE /source/
COPY daskmux /source/daskmux
RUN pip install --no-cache-dir "/source[s3]" && useradd --create-home --uid 1000 daskmux
# Any user can write here, whichever one the container is told to run as.
ENV NUMBA_CACHE_DIR=/tmp/numba MPLCONFIGDIR=/tmp/matplotlib
USER 1000
WORKDIR /data
ENTRYPOINT ["daskmux"]
