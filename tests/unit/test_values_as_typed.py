"""What was typed reaches the cluster, or is refused with its file and line. Ansible itself reads each inventory."""

import base64
import json
import textwrap

import pytest
from ansible.parsing.vault import VaultLib, VaultSecret

from tests.support.hosts import ansible_playbook

HOSTS = "[airflow_control]\none\n[airflow_database]\none\n"
SPELLINGS = (
    *("012345", "12:30", "1.10", "NO", "off", "true", "0x1F", "0b11", "1_000", "+49301234", "-0", "1.0e+3", ".5", "7"),
    *("2024-01-02", "2024-01-02T03:04:05Z", ".inf", ".nan", "1234567890.1234567890123"),
)
INI_SPELLINGS = ("1.10", "0x1F", "0o17", "1_000", "1e3", "00", "+5", "5.", "012345", "12:30", "NO", "123#456", "1e3j")
SHOW = """
- import_playbook: airflow_hybrid.cluster.validate
- hosts: airflow_control
  gather_facts: false
  tasks: [{debug: {msg: "<<{{ plan_input.inventory | to_json | b64encode }}>>"}}]
"""


def vault(text):
    return VaultLib().encrypt(text, VaultSecret(b"key")).decode()


def inline_vault(text):
    return "!vault " + json.dumps(vault(text))


def play(folder, files, *arguments):
    for name, text in ({"inventory/hosts": HOSTS, "key": "key", "show.yml": SHOW} | files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))
    return ansible_playbook(
        "-i", folder / "inventory", "--vault-password-file", folder / "key", folder / "show.yml", *arguments
    )


def read(folder, files, *arguments):
    output = play(folder, files, *arguments).succeeds().output
    assert "WARNING" not in output
    return json.loads(base64.b64decode(output.partition("<<")[2].partition(">>")[0]))


def same(one, other):
    """Python takes true for 1, and 1 for 1.0."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


@pytest.fixture(scope="module")
def from_yaml(tmp_path_factory):
    spellings = ", ".join(f"V{at}: {word}" for at, word in enumerate(SPELLINGS))
    echoed = inline_vault("from echo\n")
    files = {
        "inventory/group_vars/all/ours.yml": f"""\
            \ufeffairflow_env: {{{spellings}}}
            airflow_admin_password: !unsafe "0123"
            airflow_kubernetes_max_pods: 010
            airflow_longest_task: 100_000
            airflow_git_dags: {{a: {{url: "https://example.com/ü", ref: 1.10}}}}
            airflow_kubernetes_account_annotations: {{a: true, b: 012}}
            airflow_pools: {{2024-01-02: 010, NO: {{slots: 1, include_deferred: yes}}}}
            base: &base {{conn_type: postgres, login: NO}}
            airflow_connections:
              warehouse:
                <<: *base
                password: 012345
                extra: {{ssl: true, rows: 1_000, ratio: 0.5, at: 12:30, 007: [False, 3, null], end: "\\n"}}
              vaulted: "postgres://u:{{{{ echoed | urlencode }}}}@host"
            airflow_variables:
              direct: "{{{{ pin }}}}"
              country: "{{{{ site.country }}}}"
              filtered: "{{{{ missing | default(pin) }}}}"
              other_host: "{{{{ hostvars.one.pin }}}}"
              merged: "{{{{ {{'a': 1}} | combine(times) }}}}"
              sum: "{{{{ (half * 4) | int }}}}"
              chosen: "{{{{ 'a' if flag else 'b' }}}}"
              raw: "{{% raw %}}{{{{ pin }}}}{{% endraw %}}"
              unsafe: !unsafe "{{{{ pin }}}}"
              left_out: "{{{{ omit }}}}"
            airflow_control_env:
              INLINE: {echoed}
              NAMED: "{{{{ echoed }}}}"
              WITHIN: "a {{{{ echoed }}}} b"
              KEY: {inline_vault("BEGIN" + chr(10) + "END" + chr(10))}
            echoed: {echoed}
            airflow_kubernetes_pod:
              volumes: [{{name: a, secret: {{defaultMode: 0440, optional: yes}}}}]
              env: [{{name: ZIP, value: 01234}}, {{name: ON, value: true}}]
              tolerations: [{{tolerationSeconds: 30}}]
            airflow_config:
              core: {{sensitive_var_conn_names: [pin, 0123, NO], parallelism: 010, load_examples: no}}
              api: {{expose_stacktrace: "yes", instance_name: 1.10}}
              secrets: {{backend_kwargs: {{verify: false, port: 8200}}}}
              team: {{zip: 01234, rows: 5, flag: true, list: [a, 1]}}
            """,
        "inventory/group_vars/all/vault.yml": vault(
            "pin: 0042\nsite: {country: NO}\ntimes: {at: 12:30, b: true}\nhalf: 0.50\nflag: no\n"
        ),
        "more.yml": "airflow_broker_password: 1.50",
    }
    folder = tmp_path_factory.mktemp("yaml")
    extra = "{airflow_database_password: 0777}", "airflow_results_password=0x10", f"@{folder}/more.yml"
    return read(folder, files, *(f"--extra-vars={it}" for it in extra))["cluster"]


def test_text_stays_as_it_was_typed(from_yaml):
    assert tuple(from_yaml["env"].values()) == SPELLINGS
    assert (from_yaml["admin_password"], from_yaml["git_dags"]["a"]["ref"]) == ("0123", "1.10")
    assert from_yaml["kubernetes_account_annotations"] == {"a": "true", "b": "012"}
    assert [from_yaml["connections"]["warehouse"][name] for name in ("login", "password")] == ["NO", "012345"]


def test_the_command_line_is_read_as_typed(from_yaml):
    assert [from_yaml[f"{name}_password"] for name in ("database", "results", "broker")] == ["0777", "0x10", "1.50"]


def test_a_number_is_decimal(from_yaml):
    assert (from_yaml["kubernetes_max_pods"], from_yaml["longest_task"]) == (10, 100_000)
    assert from_yaml["pools"] == {"2024-01-02": {"slots": 10}, "NO": {"slots": 1, "include_deferred": True}}


def test_json_keeps_its_numbers_and_booleans(from_yaml):
    extra = {"ssl": True, "rows": 1000, "ratio": 0.5, "at": "12:30", "007": [False, 3, None], "end": "\n"}
    assert same(from_yaml["connections"]["warehouse"]["extra"], extra)


def test_kubernetes_gets_the_types_that_it_wants(from_yaml):
    pod = {
        "volumes": [{"name": "a", "secret": {"defaultMode": 0o440, "optional": True}}],
        "env": [{"name": "ZIP", "value": "01234"}, {"name": "ON", "value": "true"}],
        "tolerations": [{"tolerationSeconds": 30}],
    }
    assert same(from_yaml["kubernetes_pod"], pod)


def test_a_template_passes_on_what_was_typed_in_an_encrypted_file(from_yaml):
    passed = dict.fromkeys(("direct", "filtered", "other_host"), "0042") | {"country": "NO"}
    computed = {"merged": {"a": 1, "at": "12:30", "b": True}, "sum": "2", "chosen": "b"}
    computed |= dict.fromkeys(("raw", "unsafe"), "{{ pin }}")
    assert same(from_yaml["variables"], passed | computed)


def test_a_vaulted_line_loses_its_line_break_everywhere(from_yaml):
    meant = {"INLINE": "from echo", "NAMED": "from echo", "WITHIN": "a from echo b", "KEY": "BEGIN\nEND\n"}
    assert from_yaml["control_env"] == meant
    assert from_yaml["connections"]["vaulted"] == "postgres://u:from%20echo@host"


def test_an_option_is_spelled_as_airflow_reads_it(from_yaml):
    config = {
        "core": {"sensitive_var_conn_names": "pin,0123,NO", "parallelism": 10, "load_examples": False},
        "api": {"expose_stacktrace": True, "instance_name": "1.10"},
        "secrets": {"backend_kwargs": {"verify": False, "port": 8200}},
        "team": {"zip": "01234", "rows": 5, "flag": True, "list": ["a", 1]},
    }
    assert same({name: from_yaml["config"][name] for name in config}, config)


def test_variables_that_name_each_other_are_refused(tmp_path):
    files = {"inventory/group_vars/all.yml": "airflow_url: '{{ other }}'\nother: '{{ airflow_url }}'"}
    play(tmp_path, files).fails("airflow_url cannot be read: Recursive loop")


def test_an_ini_file_is_read_as_typed(tmp_path):
    lines = [
        *(f"v{at}={word}" for at, word in enumerate(INI_SPELLINGS)),
        "airflow_env=" + json.dumps({f"V{at}": f"{{{{ v{at} }}}}" for at in range(len(INI_SPELLINGS))}),
        "airflow_variables={'ü': 1.10, 'limits': {'rows': 5, 'on': True}}",
        "airflow_backup_keep = 3  # days",
    ]
    hosts = 'one airflow_admin_password="1.10" airflow_broker_password=1.100 airflow_kubernetes_max_pods=010\n'
    cluster = read(tmp_path, {"inventory/hosts": HOSTS + hosts + "[all:vars]\n" + "\n".join(lines)})["cluster"]
    assert tuple(cluster["env"].values()) == INI_SPELLINGS
    assert same(cluster["variables"], {"ü": "1.10", "limits": {"rows": 5, "on": True}})
    names = "admin_password", "broker_password", "kubernetes_max_pods", "backup_keep"
    assert [cluster[name] for name in names] == ["1.10", "1.100", 10, 3]


@pytest.mark.parametrize(
    "lines",
    [
        [
            "airflow_connections: {a: {conn_type: x, extra: {pin: 0765432}}}",
            "airflow_variables: {a: {countries: [SE, NO]}}",
            "airflow_config: {team: {country: NO}}",
            "airflow_control_config: {secrets: {backend_kwargs: {version: 765432.10}}}",
            "airflow_webserver_config: {RECAPTCHA_PRIVATE_KEY: 0765432}",
            "airflow_admin_password: no",
            "airflow_requirements: off",
            "airflow_release_wait: 10:00",
        ],
        [
            "pin: 0765432\nairflow_connections: {a: 'postgres://u:{{ pin }}@host'}",
            "key: 765432.10\nairflow_admin_password: '{{ key | string | b64encode }}'",
            "slots: 010\nairflow_worker_concurrency: '{{ slots * 2 }}'",
            "country: NO\nairflow_env: {PLACE: '{{ country }}-1'}",
            "airflow_variables: {010: a, 8: b}",
        ],
    ],
    ids=["values", "templates and names"],
)
def test_a_value_that_may_mean_two_things_is_refused_with_its_line(tmp_path, lines):
    outcome = play(tmp_path, {f"inventory/group_vars/all/{at}.yml": f"---\n{line}" for at, line in enumerate(lines)})
    said = outcome.fails(*(f"/all/{at}.yml:2" for at in range(len(lines)))).output
    assert not any(secret in said for secret in ("765432", str(0o765432)))
