# The chart's PostgreSQL, PgBouncer, Redis and log store. The chart brings the program that starts them.
ARG BASE

FROM ${BASE} AS services
# Changing this text fetches Debian's updates again.
ARG REFRESH
COPY dpkg.cfg /etc/dpkg/dpkg.cfg.d/airflow-hybrid
# No default database, and no key that every copy of the image would share.
RUN export DEBIAN_FRONTEND=noninteractive \
 && install --directory /etc/postgresql-common/createcluster.d \
 && echo "create_main_cluster = false" > /etc/postgresql-common/createcluster.d/none.conf \
 && apt-get update \
 && apt-get upgrade --yes \
 && apt-get install --yes --no-install-recommends \
      ca-certificates catatonit nginx pgbouncer postgresql-17 python3 redis-server \
 && apt-get distclean \
 && rm --force /etc/ssl/private/* \
 && useradd --uid 50000 --user-group --no-log-init airflow
COPY conf /opt/services/conf
ENV PATH=/usr/lib/postgresql/17/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin \
    PYTHONPATH=/opt/services \
    PYTHONUNBUFFERED=1 \
    LANG=C.UTF-8 \
    PGHOST=/tmp \
    PGUSER=postgres
USER 50000:50000
# On SIGTERM, PostgreSQL and PgBouncer wait until every client has left.
STOPSIGNAL SIGINT
ENTRYPOINT ["catatonit", "--", "python3", "-m", "services"]
