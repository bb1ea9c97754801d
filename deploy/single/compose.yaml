# One node with SQLite, its own HTTPS and daily backups. See docs/platforms.md.
name: snowlink-single

services:
  snowlink:
    build: ../..
    restart: unless-stopped
    stop_grace_period: 40s
    ports: ["80:8080", "443:8443"]
    environment:
      SNOWLINK_BASE_URL: ${SNOWLINK_BASE_URL:?name the address of short links, such as https://go.example.com}
      SNOWLINK_HTTPS_LISTEN: "[::]:8443"
      SNOWLINK_BACKUP_FOLDER: /data/backups
    volumes: ["data:/data"]

volumes:
  data:
