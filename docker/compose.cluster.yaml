# API replicas and workers that share nothing but PostgreSQL. See docs/service.md.
x-synthscore: &synthscore
  image: ${SYNTHSCORE_IMAGE:-synthscore}
  environment:
    SYNTHSCORE_DATABASE_URL: postgres://synthscore@db/synthscore
    # Apart from the URL, so that no character in it needs escaping.
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    # Each of these is passed on only if it is set.
    SYNTHSCORE_API_KEY:
    SYNTHSCORE_RETENTION_DAYS:
    SYNTHSCORE_WEBHOOK_HOSTS:
    SYNTHSCORE_WEBHOOK_SECRET:
    SYNTHSCORE_WORKERS:
  depends_on:
    db:
      condition: service_healthy
  restart: unless-stopped
  # Requests drain first, then the steps of jobs.
  stop_grace_period: 20s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  api:
    <<: *synthscore
    build:
      context: ..
      dockerfile: docker/Dockerfile
    command: [serve, --workers, "0"]
    # Each replica takes one port of the range.
    ports:
      - "${PUBLISH:-127.0.0.1:8080-8089}:8080"
    deploy:
      replicas: 2

  worker:
    <<: *synthscore
    command: [worker]
    # It keeps nothing here, so scaling down leaves no volume behind.
    tmpfs: ["/data:uid=10001"]
    # A worker has no port to ask, and reconnects by itself.
    healthcheck:
      disable: true
    deploy:
      replicas: 2

  db:
    image: ${POSTGRES_IMAGE:-postgres:17}
    # A replica or a worker opens up to 16.
    command: [postgres, -c, max_connections=400]
    environment:
      POSTGRES_USER: synthscore
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes:
      - database:/var/lib/postgresql/data
    # Over TCP, because the server that sets up a new volume answers on its socket.
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, synthscore]
      interval: 2s
      start_period: 60s
    restart: unless-stopped

volumes:
  database:
