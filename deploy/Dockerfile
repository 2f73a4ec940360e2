# From the repository's root: docker build -f deploy/Dockerfile -t faultbook .
FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY schemas schemas
COPY engines engines
COPY replay replay
COPY services services
RUN python -m venv /opt/faultbook \
    && /opt/faultbook/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home --home-dir /var/lib/faultbook faultbook
COPY --from=build /opt/faultbook /opt/faultbook
ENV PATH=/opt/faultbook/bin:$PATH \
    FAULTBOOK_STORE=/var/lib/faultbook/store \
    FAULTBOOK_KAFKA_FOLDER=/var/lib/faultbook/kafka
USER 10001
WORKDIR /var/lib/faultbook
VOLUME /var/lib/faultbook
EXPOSE 8000
# It starts with FAULTBOOK_CERTIFICATE and FAULTBOOK_KEY, or with FAULTBOOK_BEHIND_PROXY=true.
ENTRYPOINT ["faultbook"]
CMD ["serve", "--host", "0.0.0.0"]
