# One server, on this machine's loopback. See docs/install.md.
# It needs Docker 23 or later, with the Compose and Buildx plugins.
name: footfall

services:
  footfall:
    build: {context: .., dockerfile: docker/Dockerfile}
    environment:
      FOOTFALL_PASSWORD: ${FOOTFALL_PASSWORD:?choose a password}
    ports: ["127.0.0.1:6379:6379", "127.0.0.1:8080:8080"]
    volumes: ["data:/var/lib/footfall"]
    restart: unless-stopped
    stop_grace_period: 15m # A stop waits for any replicas, and then writes a snapshot.
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
