# Images that are each built on the last, and pushed under a hash of their inputs. A bake names the ones
# that already exist, so a change of DAGs moves no package, on any machine.
ARG BASE
ARG AIRFLOW=airflow
ARG PACKAGES=packages
ARG RUNTIME=runtime
# Only an extra image has this stage.
ARG EXTRA=${RUNTIME}

FROM ${BASE} AS system
# Changing this text fetches Debian's updates again.
ARG REFRESH
COPY dpkg.cfg /etc/dpkg/dpkg.cfg.d/airflow-hybrid
RUN export DEBIAN_FRONTEND=noninteractive \
 && apt-get update \
 && apt-get upgrade --yes \
 && apt-get install --yes --no-install-recommends \
      ca-certificates catatonit git netbase openssh-client python3 python3-ldap python3-mysqldb python3-venv \
      curl postgresql-client unzip \
 && apt-get distclean \
 && useradd --uid 50000 --user-group --create-home --no-log-init airflow \
 && install --directory --owner airflow --group airflow /var/spool/airflow /run/airflow

# uv is mounted where it is needed, and stays out of the image.
FROM system AS installer
COPY uv.txt with-index /installer/
RUN --mount=type=secret,id=ca --mount=type=secret,id=index \
    python3 -m venv /tmp/pip \
 && /installer/with-index /tmp/pip/bin/pip install --quiet --no-cache-dir --require-hashes \
      --requirement /installer/uv.txt --target /installer

FROM system AS airflow
ENV VIRTUAL_ENV=/opt/venv \
    PATH=/opt/venv/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin \
    AIRFLOW_HOME=/opt/airflow \
    LANG=C.UTF-8 \
    PYTHONUNBUFFERED=1
COPY requirements.txt /opt/airflow/airflow.lock
# Where no airflow.cfg exists, Airflow writes one with fresh keys. Debian's Python packages come last on the path:
# they stand in for those that would need a compiler. A task's virtualenv is made from Debian's Python, so that is
# shown our packages, for system_site_packages=True.
RUN --mount=from=installer,source=/installer,target=/installer \
    --mount=type=secret,id=ca --mount=type=secret,id=index \
    python3 -m venv --without-pip /opt/venv \
 && /installer/with-index uv pip install --quiet --require-hashes --requirement /opt/airflow/airflow.lock \
 && echo /usr/lib/python3/dist-packages > /opt/venv/lib/python3.13/site-packages/debian.pth \
 && mkdir --parents /usr/local/lib/python3.13/dist-packages \
 && echo 'import site; site.addsitedir("/opt/venv/lib/python3.13/site-packages")' \
      > /usr/local/lib/python3.13/dist-packages/airflow.pth \
 && touch /opt/airflow/airflow.cfg /opt/airflow/webserver_config.py

# Only for airflow_requirements_lock, which must be written before any tag is known.
FROM ${AIRFLOW} AS resolver
# The folders with the requests, and a text that keeps the cache from answering with an earlier day's versions.
ARG REQUESTS
ARG ATTEMPT
RUN --mount=from=installer,source=/installer,target=/installer --mount=source=program,target=/program \
    --mount=source=user,target=/user --mount=source=extra,target=/extra \
    --mount=type=secret,id=ca --mount=type=secret,id=index --mount=type=secret,id=logins \
    /installer/with-index /program/add-packages resolve ${REQUESTS}

FROM scratch AS resolved
COPY --from=resolver /built/added.lock /

# This stage is thrown away, with the compiler that it gets if a package has no wheel.
FROM ${AIRFLOW} AS builder
RUN --mount=from=installer,source=/installer,target=/installer --mount=source=program,target=/program \
    --mount=source=user,target=/user \
    --mount=type=secret,id=ca --mount=type=secret,id=index --mount=type=secret,id=logins \
    /installer/with-index /program/add-packages build /user

FROM ${AIRFLOW} AS packages
RUN --mount=from=installer,source=/installer,target=/installer --mount=source=program,target=/program \
    --mount=source=user,target=/user --mount=from=builder,source=/built,target=/built \
    /installer/with-index /program/add-packages install /user

FROM ${PACKAGES} AS runtime
RUN --mount=from=installer,source=/installer,target=/installer --mount=source=runtime,target=/runtime \
    /installer/with-index uv pip install --quiet --offline --no-deps /runtime \
 && runuser --user airflow -- env AIRFLOW__LOGGING__BASE_LOG_FOLDER=/tmp/check python -c \
      "import airflow_hybrid.pods.executor, airflow_hybrid.celery.executor, airflow_hybrid.process.plugin" \
 && rm -rf /tmp/check /opt/venv/.lock \
 && install --directory --owner airflow --group airflow /tmp/airflow-dags \
 && ln --symbolic /opt/airflow/baked/dags /tmp/airflow-dags/current \
 && ln --symbolic /tmp/airflow-dags/current /opt/airflow/dags
USER 50000:50000
WORKDIR /home/airflow
ENTRYPOINT ["catatonit", "--", "airflow-hybrid"]

FROM ${RUNTIME} AS extra-builder
USER root
RUN --mount=from=installer,source=/installer,target=/installer --mount=source=program,target=/program \
    --mount=source=user,target=/user --mount=source=extra,target=/extra \
    --mount=type=secret,id=ca --mount=type=secret,id=index --mount=type=secret,id=logins \
    /installer/with-index /program/add-packages build /user /extra

FROM ${RUNTIME} AS extra
USER root
RUN --mount=from=installer,source=/installer,target=/installer --mount=source=program,target=/program \
    --mount=source=user,target=/user --mount=source=extra,target=/extra \
    --mount=from=extra-builder,source=/built,target=/built --mount=type=tmpfs,target=/tmp \
    /installer/with-index /program/add-packages install /user /extra \
 && runuser --user airflow -- env AIRFLOW__LOGGING__BASE_LOG_FOLDER=/tmp/check python -c "import airflow_hybrid.process.plugin"
USER 50000:50000

FROM ${EXTRA} AS release
COPY code/ /opt/airflow/
