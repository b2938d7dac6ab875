"""The dbt recipe."""

from pathlib import Path

from airflow.sdk import DAG
from cosmos import DbtTaskGroup, ProfileConfig, ProjectConfig
from cosmos.profiles import PostgresUserPasswordProfileMapping

with DAG("shop_models", schedule=None, is_paused_upon_creation=False):
    DbtTaskGroup(
        project_config=ProjectConfig(Path(__file__).parent / "shop"),
        profile_config=ProfileConfig(
            profile_name="shop",
            target_name="production",
            profile_mapping=PostgresUserPasswordProfileMapping("warehouse", profile_args={"schema": "shop"}),
        ),
    )
