# An app, maskwire as its sidecar, and Redis.
#
#   export MASKWIRE_STORE_KEY=$(maskwire key)   # keep it: the tables open only with this key
#   docker compose -f config/compose.yaml up --build
services:
  app:
    # Put your own image here. This one sends a single message.
    image: curlimages/curl:8.11.1
    environment:
      OPENAI_BASE_URL: http://maskwire:8484/v1
    command:
      - http://maskwire:8484/v1/chat/completions
      - --silent
      - --json
      - '{"model": "echo", "messages": [{"role": "user", "content": "Write to lea@example.com"}]}'
    depends_on:
      maskwire:
        condition: service_healthy

  maskwire:
    build: ..
    environment:
      MASKWIRE_UPSTREAM: ${MASKWIRE_UPSTREAM:-echo}
      MASKWIRE_STORE: redis://redis:6379/0
      MASKWIRE_STORE_KEY: ${MASKWIRE_STORE_KEY:?make one with maskwire key}
    ports:
      - 127.0.0.1:8484:8484
    networks: [default, store]
    # Streams under way may finish.
    stop_grace_period: 2m
    depends_on: [redis]

  redis:
    image: redis:8-alpine
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    networks: [store]
    volumes:
      - tables:/data

networks:
  store:
    internal: true

volumes:
  tables:
