# One container on SQLite. See docs/service.md.
services:
  api:
    image: ${SYNTHSCORE_IMAGE:-synthscore}
    build:
      context: ..
      dockerfile: docker/Dockerfile
    # Each is passed on only if it is set.
    environment:
      - SYNTHSCORE_API_KEY
      - SYNTHSCORE_RETENTION_DAYS
      - SYNTHSCORE_WEBHOOK_HOSTS
      - SYNTHSCORE_WEBHOOK_SECRET
      - SYNTHSCORE_WORKERS
    ports:
      - "${PUBLISH:-127.0.0.1:8080}:8080"
    volumes:
      - data:/data
    restart: unless-stopped
    # Requests drain first, then the steps of jobs.
    stop_grace_period: 20s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
