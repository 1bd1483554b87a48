# echo "GRAPHGAUGE_TOKEN=$(openssl rand -hex 24)" > .env
# docker compose up --scale worker=4
name: graphgauge

x-graphgauge: &graphgauge
  build: .
  init: true
  env_file: [{path: .env, required: false}]  # for any other GRAPHGAUGE_ setting
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-settings: &settings
  GRAPHGAUGE_REDIS_URL: redis://redis:6379/0
  GRAPHGAUGE_ALLOW_HOSTS: demo:8001,${GRAPHGAUGE_ALLOW_HOSTS:-}

services:
  redis:
    image: redis:7.2-alpine
    command: [redis-server, --appendonly, "yes", --appendfsync, everysec, --save, "", --maxmemory-policy, noeviction]
    restart: unless-stopped
    volumes: ["redis:/data"]
    networks: [store]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 2s
      timeout: 2s
      start_period: 10m  # a large append-only file takes a while to load

  api:
    <<: *graphgauge
    command: [graphgauge, serve, --host, 0.0.0.0, --port, "8000", --workers, "0"]
    environment:
      <<: *settings
      GRAPHGAUGE_TOKEN: ${GRAPHGAUGE_TOKEN:?set it to a long random secret, in .env or the environment}
      GRAPHGAUGE_DEMO_URL: http://demo:8001
    ports: ["127.0.0.1:${GRAPHGAUGE_PORT:-8000}:8000"]
    networks: [default, store]
    depends_on:
      redis: {condition: service_healthy}

  worker:
    <<: *graphgauge
    command: [graphgauge, worker]
    environment: *settings
    deploy: {replicas: 2}
    stop_grace_period: 20s
    networks: [default, store]
    healthcheck: {disable: true}  # it listens on nothing; the API's /healthz counts the live workers
    depends_on:
      redis: {condition: service_healthy}

  demo:
    <<: *graphgauge
    command: [graphgauge, demo-network, --host, 0.0.0.0, --port, "8001"]
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 8001))"]

networks:
  store:
    internal: true

volumes:
  redis:
