"""FAB's configuration: airflow_webserver_config, over defaults that verify the directory and grant nothing."""

from flask_appbuilder import const

# Flask runs this file outside its package.
from airflow_hybrid.contract import settings
from airflow_hybrid.process import local_admin

_given = dict(settings.ours("webserver_config"))
AUTH_TYPE = getattr(const, "AUTH_" + _given.pop("AUTH_TYPE", "db").upper())

if AUTH_TYPE != const.AUTH_DB:
    AUTH_USER_REGISTRATION = True
    AUTH_USER_REGISTRATION_ROLE = "Public"
    # Whoever leaves a group loses its role.
    AUTH_ROLES_SYNC_AT_LOGIN = "AUTH_ROLES_MAPPING" in _given
    if _given.pop("AUTH_LOCAL_ADMIN", True):
        SECURITY_MANAGER_CLASS = local_admin.SecurityManager
if AUTH_TYPE == const.AUTH_LDAP:
    AUTH_LDAP_USE_TLS = not _given["AUTH_LDAP_SERVER"].lower().startswith("ldaps:")
    AUTH_LDAP_TLS_DEMAND = True
    AUTH_LDAP_TLS_CACERTFILE = str(settings.SERVICES_CA) if settings.SERVICES_CA.exists() else settings.PUBLIC_CAS

globals().update(_given)
