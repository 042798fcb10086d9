# A shared deployment on one machine. See docs/operations.md.
name: pawl

x-postgres: &postgres
  image: postgres:16.11
  restart: unless-stopped
  healthcheck:
    # By TCP, since the server that first sets the database up listens on its socket alone.
    test: ["CMD-SHELL", "pg_isready -h 127.0.0.1 -U $$POSTGRES_USER"]
    interval: 5s
    retries: 30

x-pawl: &pawl
  build: .
  init: true
  restart: unless-stopped
  depends_on:
    store: { condition: service_healthy }
    temporal-namespace: { condition: service_completed_successfully }

x-pawl-environment: &pawl-environment
  PAWL_DATABASE_URL: postgres://pawl@store:5432/pawl
  PGPASSWORD: ${PAWL_STORE_PASSWORD:?set it in .env}
  TEMPORAL_ADDRESS: temporal:7233

x-worker: &worker
  <<: *pawl
  environment:
    <<: *pawl-environment
    # The host's users can reach a container's own address, and metrics name the runs.
    PAWL_METRICS_ADDRESS: ${PAWL_METRICS_ADDRESS:-127.0.0.1:9464}
  healthcheck:
    test:
      [
        "CMD",
        "node",
        "-e",
        "fetch('http://127.0.0.1:9464/metrics').then((reply) => process.exit(reply.ok ? 0 : 1))",
      ]
    interval: 15s
    start_period: 30s

x-sandboxing-worker: &sandboxing-worker
  <<: *worker
  # The models' keys, and PAWL_KEYS.
  env_file: [{ path: workers.env, required: false }]
  # bubblewrap makes user namespaces and mounts /proc, which Docker's defaults forbid.
  security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]

services:
  store:
    <<: *postgres
    environment:
      POSTGRES_USER: pawl
      POSTGRES_PASSWORD: ${PAWL_STORE_PASSWORD:?set it in .env}
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["store:/var/lib/postgresql/data"]

  temporal-database:
    <<: *postgres
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: ${TEMPORAL_DATABASE_PASSWORD:?set it in .env}
    volumes: ["temporal:/var/lib/postgresql/data"]

  temporal-schema:
    image: temporalio/admin-tools:1.31.0
    depends_on:
      temporal-database: { condition: service_healthy }
    environment:
      SQL_PASSWORD: ${TEMPORAL_DATABASE_PASSWORD:?set it in .env}
    entrypoint: ["sh", "-ec"]
    command:
      - |
        for schema in temporal visibility; do
          database=temporal; [ $$schema = temporal ] || database=temporal_visibility
          tool="temporal-sql-tool --plugin postgres12 --ep temporal-database -p 5432 -u temporal --db $$database"
          $$tool create
          $$tool setup-schema -v 0.0
          $$tool update-schema -d /etc/temporal/schema/postgresql/v12/$$schema/versioned
        done

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    depends_on:
      temporal-schema: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: temporal-database
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${TEMPORAL_DATABASE_PASSWORD:?set it in .env}
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/pawl.yaml
    configs: [{ source: temporal, target: /etc/temporal/pawl.yaml }]
    ports: ["127.0.0.1:7233:7233"]
    healthcheck:
      test: ["CMD", "nc", "-z", "localhost", "7233"]
      interval: 5s
      retries: 60

  temporal-namespace:
    image: temporalio/admin-tools:1.31.0
    restart: on-failure
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: ["sh", "-ec"]
    command:
      - |
        temporal operator namespace describe --namespace default ||
          temporal operator namespace create --namespace default --retention 30d
        until temporal operator search-attribute create \
          --name PawlRun --type Keyword --name PawlKind --type Keyword; do sleep 2; done

  temporal-ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports: ["127.0.0.1:8233:8080"]
    healthcheck:
      test: ["CMD", "wget", "-qO", "/dev/null", "http://127.0.0.1:8080/"]
      interval: 15s

  orchestration:
    <<: *worker
    command: [worker, --roles, orchestration]

  episodes:
    <<: *sandboxing-worker
    command: [worker, --roles, episodes, --slots, "${PAWL_SLOTS:-16}"]
    deploy: { replicas: 2 }

  qa:
    <<: *sandboxing-worker
    command: [worker, --roles, qa]

  dashboard:
    <<: *pawl
    command: [ui, --listen, 0.0.0.0, --port, "7295"]
    environment: *pawl-environment
    ports: ["127.0.0.1:7295:7295"]
    healthcheck:
      test:
        [
          "CMD",
          "node",
          "-e",
          "fetch('http://127.0.0.1:7295/').then((reply) => process.exit(reply.ok ? 0 : 1))",
        ]
      interval: 15s

configs:
  temporal:
    content: |
      matching.enableFairness: [{ value: true }]
      matching.numTaskqueueReadPartitions: [{ value: 1 }]
      matching.numTaskqueueWritePartitions: [{ value: 1 }]
      history.transferProcessorMaxPollRPS: [{ value: 1000 }]
      frontend.enableServerVersionCheck: [{ value: false }]

volumes:
  store:
  temporal:
