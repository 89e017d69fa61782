# Dendrum on PostgreSQL and Redis. docs/operations/README.md has the commands.

x-dendrum: &dendrum
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Any other DENDRUM_* setting goes here too.
  environment:
    DENDRUM_DATABASE_URL: postgresql://dendrum@postgres:5432/dendrum
    DENDRUM_BROKER_URL: redis://redis:6379/0
    # Apart from the URL, so that it may hold any character.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Choose a password for the database, and put it in .env}
  volumes:
    - kernels:/var/cache/dendrum
    - files:/var/lib/dendrum
  depends_on:
    postgres:
      condition: service_healthy
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

x-checks: &checks
  interval: 15s
  timeout: 10s
  retries: 4
  start_period: 60s

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: dendrum
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      <<: *checks
      # Over TCP, which the image's first, temporary server does not listen on.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, dendrum]

  redis:
    image: redis:7.0
    restart: unless-stopped
    # It carries only wake-ups, so it keeps nothing on disk.
    command: [redis-server, --save, "", --appendonly, "no"]
    healthcheck:
      <<: *checks
      test: [CMD, redis-cli, ping]

  migrate:
    <<: *dendrum
    command: [migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  api:
    <<: *dendrum
    command: [api, --host, 0.0.0.0, --port, "8000", --processes, "2"]
    ports:
      - ${DENDRUM_PUBLISH:-127.0.0.1:8000}:8000
    stop_grace_period: 40s
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]

  worker:
    <<: *dendrum
    command: [worker]
    # It lets its running jobs end first, and one may take a day. An idle worker stops at once.
    stop_grace_period: 24h
    deploy:
      replicas: ${DENDRUM_WORKERS:-1}
    healthcheck:
      <<: *checks
      test: [CMD, dendrum, workers, --here]

volumes:
  database:
  kernels:
  files:
