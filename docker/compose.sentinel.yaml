# A primary, two replicas and three Sentinels, which know the set as "uv". See docs/install.md.
# It needs Docker 23 or later, with the Compose and Buildx plugins.
#
# The addresses are fixed because a stopped container's name does not resolve, and Sentinel stalls
# on such a look-up just when it should fail over.
name: footfall-sentinel

x-common: &common
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-server: &server
  <<: *common
  build: {context: .., dockerfile: docker/Dockerfile}
  command: ["--min-replicas-to-write", "1"]
  environment:
    FOOTFALL_PASSWORD: &password ${FOOTFALL_PASSWORD:?choose a password}
  stop_grace_period: 15m # A stop waits for any replicas, and then writes a snapshot.

x-replica: &replica
  <<: *server
  environment:
    FOOTFALL_PASSWORD: *password
    FOOTFALL_REPLICAOF: &first-primary ${FOOTFALL_NET:-172.29.79}.11 6379

x-sentinel: &sentinel
  <<: *common
  build: {context: .., dockerfile: docker/Dockerfile, target: sentinel}
  environment:
    FOOTFALL_PASSWORD: *password
    FOOTFALL_PRIMARY: *first-primary

services:
  server-1:
    <<: *server
    networks: {default: {ipv4_address: "${FOOTFALL_NET:-172.29.79}.11"}}
    ports: ["127.0.0.1:8081:8080"]
    volumes: ["server-1:/var/lib/footfall"]
  server-2:
    <<: *replica
    networks: {default: {ipv4_address: "${FOOTFALL_NET:-172.29.79}.12"}}
    ports: ["127.0.0.1:8082:8080"]
    volumes: ["server-2:/var/lib/footfall"]
  server-3:
    <<: *replica
    networks: {default: {ipv4_address: "${FOOTFALL_NET:-172.29.79}.13"}}
    ports: ["127.0.0.1:8083:8080"]
    volumes: ["server-3:/var/lib/footfall"]
  sentinel-1:
    <<: *sentinel
    networks: {default: {ipv4_address: "${FOOTFALL_NET:-172.29.79}.21"}}
    volumes: ["sentinel-1:/var/lib/sentinel"]
  sentinel-2:
    <<: *sentinel
    networks: {default: {ipv4_address: "${FOOTFALL_NET:-172.29.79}.22"}}
    volumes: ["sentinel-2:/var/lib/sentinel"]
  sentinel-3:
    <<: *sentinel
    networks: {default: {ipv4_address: "${FOOTFALL_NET:-172.29.79}.23"}}
    volumes: ["sentinel-3:/var/lib/sentinel"]

networks:
  default:
    ipam:
      config:
        - subnet: ${FOOTFALL_NET:-172.29.79}.0/24
          ip_range: ${FOOTFALL_NET:-172.29.79}.128/25 # For clients, clear of the fixed addresses.

volumes:
  server-1:
  server-2:
  server-3:
  sentinel-1:
  sentinel-2:
  sentinel-3:
