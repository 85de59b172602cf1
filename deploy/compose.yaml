# One host. The four secrets come from deploy/.env; see docs/deployment.md.
name: windvane

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # it rotates its files

x-windvane: &windvane
  <<: *service
  image: windvane
  pull_policy: never # build it first; there is no public image
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 40s
  volumes:
    - ./settings.toml:/data/windvane.toml:ro
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - import urllib.request as web; web.urlopen("http://127.0.0.1:8750/healthz", timeout=5)
    interval: 15s
    timeout: 10s
    start_period: 2m

x-http: &http
  WINDVANE_HTTP__ADDRESS: 0.0.0.0:8750
  WINDVANE_HTTP__TOKEN: ${HTTP_TOKEN:?set it in deploy/.env}

x-broker: &broker
  WINDVANE_KAFKA__BROKER: kafka:19092
  WINDVANE_AUTHOR_KEY: ${AUTHOR_KEY:?set it in deploy/.env}

x-store: &store
  WINDVANE_DB: postgresql://windvane@postgres/windvane
  PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}

services:
  enrich:
    <<: *windvane
    command: [worker, --role, enrich]
    environment:
      <<: [*http, *broker]
      WINDVANE_THREADS: 1
    deploy:
      replicas: 2
    depends_on:
      kafka: {condition: service_healthy}

  track:
    <<: *windvane
    command: [worker, --role, track]
    environment:
      <<: [*http, *broker, *store]
      WINDVANE_HTTP__STORE_METRICS: "false" # the console gives them
    env_file:
      - {path: channels.env, required: false}
    depends_on:
      kafka: {condition: service_healthy}
      postgres: {condition: service_healthy}

  console:
    <<: *windvane
    command: [serve]
    environment:
      <<: [*http, *store]
    ports: ["127.0.0.1:8750:8750"]
    depends_on:
      track: {condition: service_healthy} # which makes the tables

  kafka:
    <<: *service
    image: apache/kafka:4.1.0
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:29093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: CONTROLLER://:29093,INSIDE://:19092,HOST://:9092
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTROLLER:PLAINTEXT,INSIDE:PLAINTEXT,HOST:PLAINTEXT
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false" # it would give them one partition
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 30s
      timeout: 20s
      start_period: 2m

  postgres:
    <<: *service
    image: postgres:15
    shm_size: 256m
    environment:
      POSTGRES_USER: windvane
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that first sets the folder up listens on a socket file alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, windvane]
      interval: 10s
      start_period: 1m

  prometheus:
    <<: *service
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    secrets: [http_token]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  grafana:
    <<: *service
    image: grafana/grafana:12.2.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in deploy/.env}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/opinion.json
    volumes:
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/windvane.yml:ro
      - ./grafana/provider.yml:/etc/grafana/provisioning/dashboards/windvane.yml:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana

secrets:
  http_token:
    environment: HTTP_TOKEN

volumes:
  grafana:
  kafka:
  postgres:
  prometheus:
