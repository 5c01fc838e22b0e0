name: daskmux

x-daskmux: &daskmux
  image: daskmux
  build:
    context: ../..
    dockerfile: deploy/compose/Dockerfile
  # Files in the data folder, the connection file among them, then belong to you.
  user: "${DASKMUX_USER:?set it to $$(id -u):$$(id -g)}"
  init: true
  volumes:
    - "${DASKMUX_FOLDER:?set it to the folder for inputs and stores}:/data"
  environment:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    AWS_SESSION_TOKEN:
    AWS_REGION:
    AWS_DEFAULT_REGION:
    AWS_ENDPOINT_URL:

services:
  scheduler:
    <<: *daskmux
    command: [serve, cluster.json, --workers, "0", --host, scheduler, --port, "8786"]
    ports:
      - "127.0.0.1:8786:8786"
    healthcheck:
      test: [CMD, test, -e, cluster.json]
      interval: 2s
      retries: 30

  worker:
    <<: *daskmux
    command: [worker, cluster.json]
    restart: on-failure
    depends_on:
      scheduler:
        condition: service_healthy

  client:
    <<: *daskmux
    profiles: [client]
