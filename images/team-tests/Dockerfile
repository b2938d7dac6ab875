# A team's image with pytest and its tests, for playbooks/gate.yml. It is never pushed.
ARG BASE

FROM ${BASE} AS tests
USER root
COPY requirements.txt with-index /installer/
# Last on the path, so that the tests see the image's own versions of what both have.
RUN --mount=type=secret,id=ca --mount=type=secret,id=index \
    /installer/with-index python "$(echo /usr/share/python-wheels/pip-*.whl)/pip" install --quiet --no-cache-dir --no-compile \
      --require-hashes --requirement /installer/requirements.txt --target /opt/pytest \
 && echo /opt/pytest > /opt/venv/lib/python3.13/site-packages/pytest.pth
COPY user/ /opt/airflow/tests/
USER 50000:50000
