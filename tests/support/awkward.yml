---
# On top of inventories/lab. The awkward characters are on purpose.
airflow_requirements: [humanfriendly==10.0]
airflow_preload: [humanfriendly]
airflow_system_packages: [jq]
airflow_team: a variable of the user's own
airflow_config:
  core: {max_map_length: 777}
airflow_env:
  AWKWARD: !unsafe "it's \"$HOME\" at 100% {{ 1 + 1 }} \\n\nand größer 🚀"
airflow_control_env:
  CONTROL_ONLY: control-side-login-3f9a71
airflow_admin_password: !unsafe "ad'm\"in $HOME %s {{ ü }}"
airflow_database_password: !unsafe "me\"ta'$HOME%41@/:# é\\"
airflow_broker_password: !unsafe "bro\"ker'$HOME%41@/:#? é\\"
