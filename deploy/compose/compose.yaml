# Three nodes behind HAProxy, with PostgreSQL and Redis. See docs/cluster.md.
name: snowlink

x-node: &node
  build: ../..
  restart: unless-stopped
  stop_grace_period: 40s
  # Where a node puts its clicks aside if it stops while the database is down.
  volumes: [/data]
  environment:
    DATABASE_URL: postgres://snowlink@postgres/snowlink
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    REDIS_URL: redis://redis
    SNOWLINK_BASE_URL: ${SNOWLINK_BASE_URL:-http://localhost:8080}
    SNOWLINK_METRICS_LISTEN: 0.0.0.0:9090
    SNOWLINK_TRUSTED_PROXIES: 172.29.84.2
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started

services:
  node1:
    <<: *node
    hostname: node1
  node2:
    <<: *node
    hostname: node2
  node3:
    <<: *node
    hostname: node3

  proxy:
    image: haproxy:3.2
    restart: unless-stopped
    ports: ["8080:8080"]
    volumes: ["./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    networks:
      default:
        ipv4_address: 172.29.84.2

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: snowlink
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # By TCP, which the server that sets up a new database does not listen on.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, snowlink]
      interval: 2s
      retries: 30

  # It holds only leases, which the nodes take again, so it keeps nothing on disk.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.84.0/24
          ip_range: 172.29.84.128/25

volumes:
  database:
