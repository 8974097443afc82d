//! The outside services that dependencies, imports and images point to. Each is an inference from a name.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::LazyLock;

use shadowlens_api::inspect::{Fact, Service};
use shadowlens_codemap::{CodeMap, Ecosystem, ecosystem_of};

use crate::manifests::Manifests;
use crate::view::{File, is_aside};
use crate::{fact, first};

const EVIDENCE: usize = 5;
/// A service, and the packages, scopes and images that are for it alone.
const CLIENTS: &str = "
PostgreSQL: pg postgres postgresql postgis pgvector psycopg psycopg2 psycopg2-binary asyncpg tokio-postgres pgx pq npgsql
MySQL: mysql mysql2 mariadb mysqlclient mysqldb pymysql aiomysql mysql-connector-python mysql-async
SQL Server: mssql tedious pymssql tiberius go-mssqldb
Oracle Database: oracledb cx-oracle
MongoDB: mongo mongodb mongoose pymongo mongo-driver
Redis: redis ioredis aioredis go-redis valkey bullmq django-redis
Memcached: memcached pymemcache pylibmc gomemcache
Elasticsearch: elasticsearch @elastic go-elasticsearch
OpenSearch: opensearch opensearch-py @opensearch-project
ClickHouse: clickhouse clickhouse-server clickhouse-driver @clickhouse
Kafka: kafka kafkajs kafka-python confluent-kafka aiokafka rdkafka sarama kafka-go cp-kafka
RabbitMQ: rabbitmq amqplib pika aio-pika lapin amqp091-go
NATS: nats nats-py async-nats nats.go
AWS: boto3 botocore aws-sdk @aws-sdk aws-config aws-sdk-s3 aws-sdk-go aws-sdk-go-v2 localstack
MinIO: minio minio-go
Google Cloud: @google-cloud cloud.google.com google-cloud-storage google-cloud-bigquery google-cloud-pubsub
Azure: @azure azure-identity azure-storage-blob azure-sdk-for-go
Firebase: firebase firebase-admin
Supabase: supabase @supabase
Stripe: stripe @stripe stripe-go async-stripe
Twilio: twilio twilio-go
SendGrid: sendgrid @sendgrid
Slack: slack-sdk slack-bolt @slack slack-go
GitHub: @octokit octokit pygithub go-github octocrab
Sentry: sentry sentry-sdk @sentry sentry-go
Datadog: dd-trace ddtrace datadog
Prometheus: prometheus prom-client prometheus-client
OpenAI: openai async-openai go-openai
Anthropic: anthropic @anthropic-ai anthropic-sdk-go
Auth0: auth0 @auth0
Keycloak: keycloak keycloak-js python-keycloak
Kubernetes: kubernetes kube k8s.io @kubernetes
";

static SERVICES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let rows = CLIENTS.lines().filter_map(|line| line.split_once(": "));
    rows.flat_map(|(service, names)| names.split(' ').map(move |name| (name, service))).collect()
});

/// An image or a Go module is known by any part of its path, and other packages by the first.
fn service_of(name: &str, is_path: bool) -> Option<&'static str> {
    let name = name.to_lowercase().replace('_', "-");
    let parts =
        if is_path { name.split(&['/', ':'][..]).take(3) } else { name.split(&['/', ':', '.'][..]).take(1) };
    parts.into_iter().find_map(|part| SERVICES.get(part).copied())
}

pub fn find(manifests: &Manifests, map: &CodeMap, files: &[&File]) -> Vec<Service> {
    let within = HashSet::<_>::from_iter(files.iter().map(|file| file.path.as_str()));
    let images = manifests.images.iter().map(|image| (image.clone(), true));
    let declared = manifests.declared.iter().map(|(ecosystem, declared)| {
        (fact("dependency", &declared.name, &declared.file, declared.line), *ecosystem == Ecosystem::Go)
    });
    let imports = map.package_imports().filter(|import| !import.is_test && within.contains(import.file));
    let imports = imports.map(|import| {
        let is_path = ecosystem_of(import.file) == Some(Ecosystem::Go);
        (fact("import", import.target, import.file, import.line), is_path)
    });
    let mut services = BTreeMap::<_, Vec<Fact>>::new();
    for (clue, is_path) in images.chain(declared).chain(imports) {
        if let Some(service) = service_of(&clue.value, is_path) {
            services.entry(service).or_default().push(clue);
        }
    }
    let service = |(name, mut clues): (&str, Vec<Fact>)| {
        clues.sort_by_key(|it| is_aside(&it.file));
        Service { name: name.to_owned(), evidence: first(EVIDENCE, clues) }
    };
    services.into_iter().map(service).collect()
}
