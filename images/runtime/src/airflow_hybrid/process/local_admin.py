"""The way in for when single sign-on breaks: the password of the user admin, and of no other."""

from typing import Any

from airflow.providers.fab.auth_manager.security_manager.override import FabAirflowSecurityManagerOverride
from airflow.providers.fab.auth_manager.views.auth_oauth import CustomAuthOAuthView
from flask import flash, redirect, request
from flask_appbuilder import expose
from flask_appbuilder.security.decorators import no_cache
from flask_appbuilder.security.forms import LoginForm_db
from flask_appbuilder.security.views import AuthDBView
from flask_login import login_user

ADMIN = "admin"


class AuthOAuthView(CustomAuthOAuthView):
    """FAB's page for OAuth has no field for a password. Its limit on attempts covers this one too."""

    @expose("/local-login/", methods=["GET", "POST"])
    @no_cache
    def local_login(self) -> Any:
        form = LoginForm_db()
        if not form.validate_on_submit():
            return self.render_template(
                AuthDBView.login_template, title=self.title, form=form, appbuilder=self.appbuilder
            )
        if form.username.data == ADMIN and (user := self.appbuilder.sm.auth_user_db(ADMIN, form.password.data)):
            login_user(user, remember=False)
            return redirect(self.appbuilder.get_url_for_index)
        flash(str(self.invalid_login_message), "warning")
        return redirect(request.script_root + request.path)


class SecurityManager(FabAirflowSecurityManagerOverride):
    authoauthview = AuthOAuthView

    def auth_user_ldap(self, username: str, password: str, rotate_session_id: bool = True) -> Any:
        local = self.auth_user_db(ADMIN, password, rotate_session_id) if username == ADMIN else None
        return local or super().auth_user_ldap(username, password, rotate_session_id)
