import base64
import hashlib
import shutil

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from playwright.sync_api import expect, sync_playwright

from tests.support.airflow import Run


def test_a_person_logs_in_triggers_the_dag_and_reads_the_pods_log(airflow, cluster, secrets):
    certificate = x509.load_pem_x509_certificate(secrets["certificates"]["control"]["certificate"].encode())
    key = certificate.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    flags = [
        f"--ignore-certificate-errors-spki-list={base64.b64encode(hashlib.sha256(key).digest()).decode()}",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 172.29.77.10",
        "--disable-quic",
    ]
    chromium = shutil.which("chromium")
    assert chromium, "Run: python -m lab testing"

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=flags).new_page(locale="en-US")
        page.set_default_timeout(60_000)
        page.goto(airflow.url)
        page.locator("#username").fill("admin")
        page.locator("#password").fill(airflow.password)
        page.locator("[type=submit]").click()
        page.get_by_role("link", name="Dags", exact=True).first.click()
        page.get_by_role("link", name="hybrid_routing", exact=True).click()
        # The list, with a Trigger button for each DAG, stays on screen until the DAG's own page has loaded.
        page.get_by_role("link", name="in_sequence", exact=True).wait_for(state="detached")
        page.get_by_role("button", name="Trigger").first.click()
        with page.expect_response(
            lambda answer: answer.request.method == "POST" and "/dagRuns" in answer.url
        ) as posted:
            page.get_by_role("dialog").get_by_role("button", name="Trigger", exact=True).click()

        run = Run(airflow, "hybrid_routing", posted.value.json()["dag_run_id"]).succeeds()
        pod = run.task("on_pod").hostname
        cluster.wait_until_gone(pod)
        page.goto(f"{airflow.url}/dags/hybrid_routing/runs/{run.id}/tasks/on_pod")
        expect(page.get_by_text(f"Running on {pod}")).to_be_visible(timeout=60_000)
