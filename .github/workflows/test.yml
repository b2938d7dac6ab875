---
name: Test
"on":
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "0 3 * * 0"
permissions:
  contents: read
jobs:
  make:
    runs-on: ubuntu-latest
    timeout-minutes: 360
    # The lab needs Debian and root. Its engine cannot keep images on a container's own file system.
    container:
      image: debian:13
      options: --privileged --cgroupns=host --volume /var/lib/airflow-hybrid-lab
    steps:
      - name: Install what the README asks for
        run: apt-get update && apt-get install --yes ca-certificates git make python3
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Test
        run: |
          git config --global --add safe.directory "$PWD"
          make ${{ github.event_name == 'schedule' && 'test-all' || 'test' }} package
