---
image:
  # Where `make image` pushed to. Required.
  repository: ""
  # The digest that it printed. Required. A tag is refused, because a tag can move.
  digest: ""
  # The digest of a later image that differs only in its DAGs. They go live, and no pod is replaced.
  dags: ""
  # The extra images' digests that it printed, as `{name: digest}`. Only those that a worker set runs are needed.
  extras: {}

# Logins to pull the images with, each as `{registry, username, password}`. Task pods get them too.
registryLogins: []
# Or the names of existing pull Secrets, in both the release's and the task namespace.
pullSecrets: []

# The address that people use, such as `https://example.com/airflow`. The Ingress and the route follow it.
url: ""

# Any Airflow option, as `{section: {key: value}}`, for every component and task pod.
config: {}
# Environment for every component and task pod. Values are text, so quote `"1.10"`.
env: {}
# Options for the control components alone, such as a secrets backend.
controlConfig: {}
# Environment for the control components alone. Tasks never see it.
controlEnv: {}
# Your company's CAs as PEM, which tasks then trust beside the public ones.
taskCa: ""

# Airflow's objects, as docs/objects.md describes them. In these five, `webserverConfig` and `controlConfig`, any text can
# be `{fromSecret: {name: SECRET, key: KEY}}`. Users are `{name: {roles, password, email, first_name, last_name}}`.
users: {}
# As `{name: {resource: [action]}}`.
roles: {}
# As `{id: URI}`, or `{id: {conn_type, host, port, schema, login, password, extra, description}}`.
connections: {}
# As `{key: value}`. A list or a mapping is stored as JSON.
variables: {}
# As `{name: slots}`, or `{name: {slots, description, include_deferred}}`.
pools: {}
# Take over an object of the same name that people made.
takeOver: false
# The settings of FAB's `webserver_config.py`, for LDAP or OAuth.
webserverConfig: {}
# DAGs from Git, as `{name: {url, ref, subdir, refresh_interval, connection, known_hosts, ca}}`. See docs/git.md.
gitDags: {}
# In an emergency: let the image's DAGs go live whatever the gate finds.
skipChecks: false

metrics:
  # Serve /metrics, for the bearer token in the key `metrics`.
  enabled: false
  # A ServiceMonitor and a PrometheusRule. They need the Prometheus Operator.
  serviceMonitor: false
  # The labels by which your Prometheus selects those two.
  labels: {}

timeouts:
  # Seconds that a task may run, and that a replaced worker has to finish it.
  longestTask: 604800
  # Seconds for which a task outlasts an absent API server or database.
  longestOutage: 600
  # Seconds after which a pod that cannot start fails its task.
  podPending: 900
  # Seconds that an upgrade of Airflow holds new tasks and waits for running ones, before it lets go and tries again.
  releaseWait: 600
# Delete run history and the bundled store's logs after this many days. With 0 nothing is deleted.
retentionDays: 0
# Modules that a worker imports once, and not in each task, such as `[pandas]`.
preload: []
# The speed hooks of docs/performance.md to do without, or `[all]`.
speedHooksOff: []

# Existing Secrets in place of generated keys, as `{fernet: {name: SECRET, key: KEY}}`. The names are `fernet`, `admin`,
# `jwt`, `session`, `database`, `scaler`, `broker`, `log-writer`, `log-reader` and `metrics`.
secrets: {}

# What every Airflow pod outside the task namespace gets. Each `pod` below takes the same keys, and is merged over this:
# `labels`, `annotations`, `nodeSelector`, `tolerations`, `affinity`, `topologySpreadConstraints`, `priorityClassName`,
# `runtimeClassName`, `initContainers`, `containers` for sidecars, `hostAliases`, `dnsConfig`, `volumes`, `volumeMounts`,
# `env` and `envFrom`, all as Kubernetes spells them.
pod: {}

# Annotations for each service account, such as a cloud identity.
serviceAccounts:
  # The API server, DAG processor, triggerer and setup Job.
  control: {}
  # The scheduler.
  scheduler: {}
  # Celery workers.
  worker: {}
  # Task pods.
  task: {}

apiServer:
  # Use two or more to survive a node.
  replicas: 1
  # How many of them a node drain may take at once.
  maxUnavailable: 1
  # Its container's resources.
  resources: {requests: {cpu: 100m, memory: 512Mi}}
  # Like `pod` above.
  pod: {}
  service:
    # Such as LoadBalancer. Its certificate is from the release's own CA.
    type: ClusterIP
    # The Service's annotations.
    annotations: {}

scheduler:
  # Several share the work.
  replicas: 1
  # How many of them a node drain may take at once.
  maxUnavailable: 1
  # Tasks at once inside each scheduler, when there are no workers.
  localSlots: 4
  # Its container's resources.
  resources: {requests: {cpu: 100m, memory: 512Mi}}
  # Like `pod` above.
  pod: {}

dagProcessor:
  # One parses, and the others stand by to take its place.
  replicas: 1
  # With several, how many of them a node drain may take at once.
  maxUnavailable: 1
  # Its container's resources.
  resources: {requests: {cpu: 50m, memory: 384Mi}}
  # Like `pod` above.
  pod: {}

triggerer:
  # Several share the triggers. With 0, deferred tasks never resume.
  replicas: 1
  # With several, how many of them a node drain may take at once.
  maxUnavailable: 1
  # Its container's resources.
  resources: {requests: {cpu: 50m, memory: 384Mi}}
  # Like `pod` above.
  pod: {}

workers:
  # Without workers, tasks run in the scheduler under LocalExecutor, and there is no broker.
  enabled: true
  # Each set takes the keys of `defaults`, and `queues`, which by default is its own name. `null` removes a set, and one must stay.
  sets: {default: {queues: [default]}}
  defaults:
    # Without autoscaling.
    replicas: 1
    # Tasks at once in each replica.
    concurrency: 4
    # The name of one of `image.extras`, to run in place of the shared image.
    extraImage: ""
    # With no memory given, the request and the limit are 768Mi plus 256Mi for each slot.
    resources: {requests: {cpu: 100m}}
    # Like `pod` above.
    pod: {}
    autoscaling:
      # Follow the set's queued and running tasks. This needs KEDA in the cluster.
      enabled: false
      # The fewest replicas.
      min: 0
      # The most replicas.
      max: 10
      # Seconds without a task before the last replica goes.
      cooldown: 300

tasks:
  # Run tasks with `queue="kubernetes"` in their own pods. Without this, Celery runs alone.
  enabled: true
  # By default NAMESPACE-RELEASE-tasks. It is not the release's own, because a task can mount anything in its namespace.
  namespace: ""
  # Turn this off for a namespace that exists. One that the chart made stays after an uninstall.
  createNamespace: true
  # The Pod Security level of a namespace that the chart makes: `restricted`, `baseline` or `privileged`.
  podSecurity: restricted
  # Further pod tasks wait. The quota has one place more, for `helm test`.
  maxPods: 32
  # How many started pods may wait for a task, for each scheduler. With 0, every pod starts when its task is queued.
  warmPods: 2
  # What a container gets when its task asks for nothing. A default here gives way to a larger request or a smaller limit.
  resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {memory: 2Gi}}
  # Like `pod` above, but not merged with it. It takes more keys: see docs/pods.md.
  pod: {}

podOperator:
  # Where KubernetesPodOperator may run pods, through the Connection `kubernetes_default`. By default nowhere.
  namespace: ""
  # Turn this off for a namespace that exists.
  createNamespace: true

ingress:
  # An Ingress for `url`.
  enabled: false
  # By default the cluster's default class.
  className: ""
  # The Secret with the certificate for `url`.
  tlsSecret: ""
  # Added to those that make ingress-nginx verify the API server.
  annotations: {}

route:
  # The Gateways to attach an HTTPRoute for `url` to. This needs Gateway API 1.4, for BackendTLSPolicy.
  parentRefs: []

services:
  # The image of the bundled PostgreSQL, Redis and log store. By default the one baked into `image.repository`.
  image: ""
  # For their volumes. By default the cluster's default class.
  storageClass: ""
  # Like `pod` above, but not merged with it, so that a change there never restarts them.
  pod: {}

database:
  # An external PostgreSQL, with its password in `secrets.database`. Without it, the chart runs one instance.
  host: ""
  # External: its port.
  port: 5432
  # External: the metadata database.
  name: airflow
  # External: the role that owns it.
  user: airflow
  # External: turn this off only where something else protects the link.
  tls: true
  # External: the CA to verify it with, as PEM. By default the public ones.
  ca: ""
  # Bundled: the volume's size.
  storage: 10Gi
  # Bundled: the size of the volume for the nightly dumps.
  dumpStorage: 10Gi
  # Bundled: how many dumps to keep.
  dumps: 7
  # Bundled: settings for postgresql.conf, such as `shared_buffers`.
  parameters: {}
  # Bundled: PostgreSQL's resources.
  resources: {requests: {cpu: 50m, memory: 256Mi}}
  # How KEDA checks the database's certificate. `verify-full` needs the CA in KEDA's own pod.
  scalerSslMode: require

broker:
  # An external broker, with its password in `secrets.broker`. Without it, the chart runs Redis.
  host: ""
  # External: `redis` or `rabbitmq`.
  engine: redis
  # External: by default the engine's usual port.
  port: 0
  # External: the user, which Redis may do without.
  user: ""
  # External: RabbitMQ's virtual host, or Redis's database number, in quotes.
  database: ""
  # External: turn this off only where something else protects the link.
  tls: true
  # External: the CA to verify it with, as PEM. By default the public ones.
  ca: ""
  # Bundled: the volume's size.
  storage: 1Gi
  # Bundled: Redis's resources.
  resources: {requests: {cpu: 20m, memory: 64Mi}}

logs:
  # An S3-compatible bucket for task logs. Without it, the chart runs a log store.
  bucket: ""
  # Bucket: a folder in it.
  prefix: ""
  # Bucket: the server as HOST or HOST:PORT. By default Amazon's.
  endpoint: ""
  # Bucket: its region.
  region: us-east-1
  # Bucket: the access key that tasks can use, with its secret in `secrets.log-writer`. By default the cloud identity.
  writerKeyId: ""
  # Bucket: the API server's access key, with its secret in `secrets.log-reader`. By default the cloud identity.
  readerKeyId: ""
  # Bucket: turn this off only where something else protects the link.
  tls: true
  # Bucket: the CA to verify it with, as PEM. By default the public ones.
  ca: ""
  # Bundled: the volume's size.
  storage: 20Gi
  # Bundled: the log store's resources.
  resources: {requests: {cpu: 10m, memory: 32Mi}}

# More objects, installed as they are.
extraObjects: []

# Set by site.yml, whose control plane runs on hosts. The chart then makes only the task side and workers.
hosted: {}
